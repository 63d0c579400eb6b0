"""Generated from proto/ by `make messages`."""
