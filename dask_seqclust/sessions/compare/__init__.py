"""What has changed since the run that made a model."""
