"""The former place of ``trees.learning.shared.checks``."""

from trees.learning.shared.checks import (
    amount,
    check_fitted,
    encode_labels,
    stored_classes,
    tree_label,
)

__all__ = ["amount", "check_fitted", "encode_labels", "stored_classes", "tree_label"]
