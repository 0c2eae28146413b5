"""What a run learned: its stored form, and prediction from it."""
