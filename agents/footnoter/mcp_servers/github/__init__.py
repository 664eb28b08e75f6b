"""Reads GitHub, reviews pull requests, and writes and runs code."""
