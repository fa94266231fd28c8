"""The Spark session, storage, progress and safe output folders."""
