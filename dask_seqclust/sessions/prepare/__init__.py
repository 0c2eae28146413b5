"""From the sessions that were read to those that are compared."""
