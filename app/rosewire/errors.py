"""Errors that are the user's to mend."""


class UserError(ValueError):
    """Its message names the cause and the fix. The command line prints it without a traceback."""
