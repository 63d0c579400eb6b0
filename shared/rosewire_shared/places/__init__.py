"""Where a post says that something happened: the gazetteer, names in texts, and what they stand for."""
