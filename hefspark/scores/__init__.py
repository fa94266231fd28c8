"""Stored scores: filters, questions, shares and intervals. A local table needs no JVM."""
