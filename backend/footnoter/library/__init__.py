"""Uploads, reading files into pages and passages, search, and locating quotes."""
