"""Holds a document against rules, requirement by requirement."""
