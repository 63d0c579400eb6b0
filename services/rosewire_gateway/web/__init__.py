"""Serving the page over HTTP."""
