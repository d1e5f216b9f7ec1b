"""Rows, series and images as Kripke models, whose letters are threshold tests."""

from trees.structures.models import interval_model, rectangle_model, row_model
from trees.structures.threshold import Threshold

__all__ = ["Threshold", "interval_model", "rectangle_model", "row_model"]
