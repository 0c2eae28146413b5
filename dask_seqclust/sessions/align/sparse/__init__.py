"""SABDM from a pair's matching cells alone, which on a site of many pages are few."""
