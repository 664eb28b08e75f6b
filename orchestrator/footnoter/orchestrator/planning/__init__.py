"""Decides which documents and agents a request needs."""
