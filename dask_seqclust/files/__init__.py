"""Sources, text and tables in, and whole files out. No clusters, and neither job."""
