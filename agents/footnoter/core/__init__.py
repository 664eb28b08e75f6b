"""Shared types and protocols. Nothing here does I/O."""
