"""Validated settings, a module for each concern."""
