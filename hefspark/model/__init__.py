"""The stored aspect model: load, predict, explain. No Spark."""
