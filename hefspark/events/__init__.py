"""Events: what happened to whom, and what the audience thought."""
