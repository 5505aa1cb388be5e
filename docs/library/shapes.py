def area(width, height):
    """The area of a rectangle.

    >>> from shapes import area
    >>> area(2, 3)
    6
    """
    return width * height
