"""Forecasts and air quality, from Open-Meteo."""
