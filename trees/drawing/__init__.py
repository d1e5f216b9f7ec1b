"""Pictures of trees, and the figures that matplotlib draws."""

from trees.drawing.pictures import draw_tree

__all__ = ["draw_tree"]
