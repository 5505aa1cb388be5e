"""Sound code, about which the pages say wrong things."""

import enum

LIMIT = 10


def scale(x, factor=2):
    """Multiply.

    ```pycon
    :name: basic
    >>> from lib import scale
    >>> scale(3)
    6
    ```

    ```pycon
    :name: triple
    >>> from lib import scale
    >>> scale(3, factor=3)
    9
    ```
    """
    return x * factor


def bare():
    """Has no example."""


class Colour(enum.Enum):
    RED = 1


class Box:
    @property
    def size(self):
        return 0

    def open(self):
        pass


def renamed(x, y, low=0, high=1):
    pass


def extra(x, y, low=0, high=1):
    pass


def reordered(x, y, low=0, high=1):
    pass


def required(x, y, low=0, high=1):
    pass


def default(x, y, low=0, high=1):
    pass


def unstated(x, y, low=0, high=1):
    pass


def short(x, y, low=0, high=1):
    pass


def shorter(x, y, low=0, high=1):
    pass


def several(x, y, low=0, high=1):
    pass


def listed(x, y, low=0, high=1):
    pass


def quiet(x, verbose=False):
    pass
