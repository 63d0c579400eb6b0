"""Briefs: stories told in Markdown, for the command, Python and the gateway alike."""
