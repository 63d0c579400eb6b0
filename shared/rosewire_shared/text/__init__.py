"""From the text of posts to their terms."""
