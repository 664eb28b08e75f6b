"""Checks each statement of an answer against the evidence."""
