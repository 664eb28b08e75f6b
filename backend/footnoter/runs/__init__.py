"""Starts and resumes runs, and stores and replays their events."""
