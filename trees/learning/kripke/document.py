"""The format ``kripke-classifier/1``. Its ``rules`` are the tree of formulas, in preorder."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief, located
from logic.formats.documents import check_format, check_keys
from logic.syntax.parser import parse
from trees.learning.estimators import stored_classes, tree_label
from trees.learning.kripke.rule_tree import Question, RuleTree
from trees.tree import ModalTree


class Stored(NamedTuple):
    """What a fitted classifier consists of."""

    options: Mapping[str, Any]
    classes: NDArray[Any]
    rules: RuleTree
    tree: ModalTree


def to_document(stored: Stored) -> dict[str, Any]:
    """The document that describes a classifier."""
    nodes = []
    for node, _ in stored.rules.branches():
        question = stored.rules.questions.get(node)
        asks = {} if question is None else {"if": str(question.formula)}
        nodes.append({**asks, "counts": stored.rules.counts[node].tolist()})
    return {
        "format": "kripke-classifier/1",
        "options": {name: np.asarray(value).item() for name, value in stored.options.items()},
        "classes": stored.classes.tolist(),
        "rules": nodes,
        "tree": stored.tree.to_dict(),
    }


def from_document(data: object, option_names: tuple[str, ...]) -> Stored:
    """The classifier that a document describes."""
    check_format(data, "kripke-classifier", 1)
    document = check_keys(data, "the classifier", ("format", "options", "classes", "rules", "tree"))
    options = check_keys(document["options"], '"options"', (), option_names)
    with located('"classes"'):
        classes = stored_classes(document["classes"])
    with located('"rules"'):
        rules = _rule_tree(document["rules"], len(classes))
    with located('"tree"'):
        tree = ModalTree.from_dict(document["tree"])
        known = set(map(tree_label, classes))
        if unknown := [label for label in tree.classes if label not in known]:
            raise InputError(f'has the class {brief(unknown[0])}, which is not among "classes"')
    return Stored(options, classes, rules, tree)


def _rule_tree(nodes: object, classes: int) -> RuleTree:
    if not isinstance(nodes, list) or not nodes:
        raise InputError(f"must be a list that is not empty, not {brief(nodes)}")
    counts = []
    questions: dict[int, Question] = {}
    unanswered: list[int] = []
    for node, value in enumerate(nodes):
        with located(f"entry {node}"):
            entry = check_keys(value, "it", ("counts",), ("if",))
            row = entry["counts"]
            numbers = isinstance(row, list) and all(type(n) is int and 0 <= n < 2**40 for n in row)
            if not (numbers and len(row) == classes and any(row)):
                raise InputError(f'"counts" needs a count for each class, not {brief(row)}')
            counts.append(row)
            if node and node - 1 not in questions:
                if not unanswered:
                    raise InputError("comes after the end of the tree")
                parent = unanswered.pop()
                questions[parent] = questions[parent]._replace(no=node)
            if "if" in entry:
                questions[node] = Question(parse(entry["if"]), node + 1, -1)
                unanswered.append(node)
    if unanswered:
        raise InputError(f"entry {unanswered[-1]} lacks a branch")
    return RuleTree(np.array(counts), questions)
