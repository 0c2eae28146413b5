"""JSON and XML, and the responses of search engines in them."""
