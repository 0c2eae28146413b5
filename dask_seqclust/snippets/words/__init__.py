"""From a result's text to its words."""
