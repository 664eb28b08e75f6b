"""Agents that act through tools, and their three strategies."""
