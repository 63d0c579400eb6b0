"""Applies the user's rules to events and developments, and tells webhooks."""
