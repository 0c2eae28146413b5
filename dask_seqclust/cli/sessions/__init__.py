"""The `sessions` commands, and the options that they share."""
