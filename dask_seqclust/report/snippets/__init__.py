"""The files and pages of the search job."""
