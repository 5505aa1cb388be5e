"""Each example breaks one rule."""

STEP = 1


def twice():
    """Summary.

    ```python
    :name: same
    pass
    ```

    ```python
    :name: same
    pass
    ```
    """


def fails():
    """Summary.

    >>> int("x")
    """


def differs():
    """Summary.

    >>> 1 + 1
    3
    """


def hangs():
    """Summary.

    >>> import time
    >>> time.sleep(60)  # doctest: +TIMEOUT(0.2)
    """


def crashes():
    """Summary.

    >>> import os
    >>> os.kill(os.getpid(), 9)
    """


def borrows():
    """Summary.

    >>> STEP
    1
    """
