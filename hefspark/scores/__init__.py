"""Stored scores: how to read them, and the shares of their aspects."""
