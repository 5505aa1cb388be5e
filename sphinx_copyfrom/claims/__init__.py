"""Read signatures as pages write them, and compare them with live ones."""
