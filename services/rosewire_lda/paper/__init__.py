"""LDA as Peng et al. run it: afresh on each batch, with a given number of topics."""
