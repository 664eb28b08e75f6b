"""Finds tracks for a mood on Spotify."""
