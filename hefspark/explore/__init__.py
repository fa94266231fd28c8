"""Questioning scores and choosing what to label next: `find`, `summarize` and `suggest`."""
