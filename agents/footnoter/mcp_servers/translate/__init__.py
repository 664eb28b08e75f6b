"""Translation by the run's model."""
