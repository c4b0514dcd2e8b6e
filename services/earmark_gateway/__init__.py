"""The HTTP API and the web library."""
