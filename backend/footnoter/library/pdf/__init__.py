"""Reads PDFs. Only worker processes import this."""
