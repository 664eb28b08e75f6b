"""Searches arXiv, the Internet Archive and the Wayback Machine."""
