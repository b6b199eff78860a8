"""The error that users see."""


class MatseekError(Exception):
    """A fault in the user's input or surroundings. Its message names the cause and stands alone."""
