"""Supervised classification of labelled posts: search, test, store and apply."""
