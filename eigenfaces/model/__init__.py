"""A model: naming faces, changing who it knows, and its file."""
