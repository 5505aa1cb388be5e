"""Names that the library once had, in places where no type tells whose name it is."""
