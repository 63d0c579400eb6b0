"""The multi-view Bayesian rose tree as Peng et al. print it."""
