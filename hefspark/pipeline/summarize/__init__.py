"""`summarize`."""
