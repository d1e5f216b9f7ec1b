"""Rows, series and images as Kripke models, whose letters are threshold tests."""

from trees.structures.finding import find_instance
from trees.structures.models import interval_model, rectangle_model, row_model
from trees.structures.threshold import Threshold

__all__ = ["Threshold", "find_instance", "interval_model", "rectangle_model", "row_model"]
