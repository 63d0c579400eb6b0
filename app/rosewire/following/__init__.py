"""The live sources that `rosewire publish` follows: Bluesky, Mastodon, and RSS and Atom feeds."""
