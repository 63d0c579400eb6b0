"""The mvbrt service: a forest of multi-view Bayesian rose trees over the topics that may be events."""
