"""The online HDP as Xi et al. print it."""
