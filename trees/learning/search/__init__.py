"""The greedy search for a tree of steps."""
