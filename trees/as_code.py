"""A tree as the Python expression that builds it."""

import re

from trees.conditions import siblings_negate_each_other
from trees.family import GRADED, MODAL, PROPOSITIONAL, Family
from trees.skeleton import Skeleton
from trees.tree_json import skeleton_to_dict


def as_code(tree: Skeleton, family: Family) -> str:
    """The expression, in which a family stands under its name. Ours are in capitals."""
    variable = re.sub(r"\W|^(?=\d)", "_", str(family.name))
    variable = variable.upper() if family in (GRADED, PROPOSITIONAL) else variable
    option = "" if family == MODAL else f", family={variable}"
    if any(siblings_negate_each_other(tree)):  # a Split cannot say that
        return f"ModalTree.from_dict({skeleton_to_dict(tree)!r}{option})"
    targets = {target for _, target in tree.back_edges}
    parts: list[str] = []
    for node in reversed(range(len(tree))):
        name, target = tree.names[node], tree.back[node]
        named = f", name={name!r}" if node in targets or name != f"n{node}" else ""
        back = f", back={tree.names[target]!r}" if target != node else ""
        if tree.is_leaf(node):
            parts.append(f"Leaf({tree.label[node]!r}{named})")
        else:
            decision, left, right = str(tree.decision[node + 1]), parts.pop(), parts.pop()
            parts.append(f"Split({decision!r}, {left}, {right}{named}{back})")
    return f"ModalTree({parts[0]}{option})"
