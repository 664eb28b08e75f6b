"""Runs code that nobody has vouched for, under bubblewrap or Docker."""
