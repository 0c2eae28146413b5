"""Labels in, answers out, whichever method made the labels."""
