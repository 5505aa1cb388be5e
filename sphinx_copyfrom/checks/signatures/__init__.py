"""Read signatures as pages write them, and compare them with the library's."""
