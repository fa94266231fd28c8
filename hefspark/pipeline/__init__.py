"""The stages, each from stored inputs to a stored output, and `run`, which chains them."""
