"""Reads text from pictures of pages. Only worker processes import `reader`, `engine` and `pictures`."""
