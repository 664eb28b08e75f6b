"""Simulated flights, hotels, cars and attractions."""
