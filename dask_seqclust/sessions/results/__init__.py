"""A finished run, and its forms: summary, tables and text."""
