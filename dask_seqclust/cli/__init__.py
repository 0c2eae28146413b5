"""The command line: options in, library calls, files out."""
