"""Scoring a run against labelled posts. It needs the `evaluate` extra."""
