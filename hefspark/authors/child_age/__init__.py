"""The age of the child that a parenting post is about."""
