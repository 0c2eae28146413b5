"""How good clusters are, and how many there should be."""
