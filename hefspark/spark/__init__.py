"""The Spark session, and moving work to and from executors."""
