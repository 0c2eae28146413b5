"""How alike results are, and the groups that follow."""
