"""Analyses of the people who post."""
