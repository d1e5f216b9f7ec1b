"""How models are stored, and operations on them."""
