"""The one error that users see."""


class CheckError(ValueError):
    """The check could not be made. The message says what to change."""
