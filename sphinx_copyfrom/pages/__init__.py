"""Find a project's pages, and the references in them."""
