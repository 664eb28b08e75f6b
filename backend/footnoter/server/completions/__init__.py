"""Footnoter as a model, in the form of OpenAI's Chat Completions API."""
