"""Normalising, language detection and tokenizing. No Spark."""
