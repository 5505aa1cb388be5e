import enum

LIMIT = 10
WAIT = 3


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Array:
    def __init__(self, dtype):
        self.dtype = dtype

    def astype(self, dtype):
        return Array(dtype)


def paint(x, colour=Colour.RED, wait=WAIT, sep="; "):
    pass


def scale(x, factor=2):
    """Multiply.

    >>> scale(3) + ANSWER
    48
    """
    return x * factor


def clip(x, low, high=1):
    """Limit a number.

    :param x: The number.
    :param heigh: The top.
    :param high: Defaults to 2.
    """


def span(first, last):
    """Measure.

    :param first: The start.

    >>> 2 - 1
    2
    """


def halve(x):
    """Divide.

    >>> import lib
    >>> lib.halve(lib.Array("float32"))
    """
    if "int" in x.dtype:
        raise TypeError("no integers")
