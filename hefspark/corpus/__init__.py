"""Readers, the post schema and the stored corpus."""
