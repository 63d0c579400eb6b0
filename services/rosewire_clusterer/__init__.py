"""The clusterer service: from embedded topics to events with lasting ids."""
