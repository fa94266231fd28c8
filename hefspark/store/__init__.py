"""Locations, safe output folders, manifests and stored tables."""
