"""Life-aspect distributions of Japanese and English posts, on Spark."""

__version__ = "0.1.0"
