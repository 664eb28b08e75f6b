"""The agents. Every module here is searched for `Agent` subclasses at start."""
