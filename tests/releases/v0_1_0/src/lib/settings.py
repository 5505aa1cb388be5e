"""Each example passes, or is skipped, only because of the setting that it is named for."""


def setup():
    """Summary.

    >>> ANSWER
    42
    """


def env():
    """Summary.

    >>> import os
    >>> os.environ["LIB_MODE"]
    'stored'
    """


def tolerance():
    """Summary.

    >>> 1.0001
    1.0000
    """


def rewrite():
    """Summary.

    >>> print("job-abc")
    job-xyz
    """


def skip():
    """Summary.

    >>> 1 / 0
    """
