"""Algebra and calculus, worked out by SymPy."""
