"""Trends over time: mood, bursts of new information, and nowcasting."""
