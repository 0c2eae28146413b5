"""What it costs to put one state in the place of another."""
