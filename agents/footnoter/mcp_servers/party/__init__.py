"""Simulated party planning."""
