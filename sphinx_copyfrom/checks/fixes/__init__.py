"""Work out the edits that findings carry. Nothing here parses a page or writes a file."""
