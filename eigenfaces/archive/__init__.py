"""A heap of photos that nobody has sorted: who is in it, where, and the tags that say so."""
