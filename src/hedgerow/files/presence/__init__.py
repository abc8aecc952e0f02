"""Streaming readers of presence matrices, which have a line for each feature."""
