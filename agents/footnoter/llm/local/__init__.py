"""The embedded chat model: llama.cpp in a child process, and a model fetched once."""
