"""The count of every pair of distinct sessions, in blocks that stay on the workers."""
