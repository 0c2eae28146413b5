"""Reads access logs, event tables and ready sequences into sessions."""
