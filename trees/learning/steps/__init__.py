"""Trees of steps ``<R> letter``, and what they mean on series and images."""

from trees.learning.steps.tree import Step, StepTree

__all__ = ["Step", "StepTree"]  # pickles of version 0.1.0 look for them here
