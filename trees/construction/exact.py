"""Strong completeness: every formula is equivalent to a class formula of a two-class tree."""

from logic.formula import Formula, Iff, subformulas
from logic.limits import check_limit
from logic.prover import is_valid
from logic.syntax.printer import abbreviate
from trees.construction.draft import NO, YES
from trees.construction.knowledge import AllModels, Ignorance
from trees.construction.questions import Builder
from trees.tree import ModalTree

MAX_EXACT_NODES = 20_000
MAX_SUBFORMULAS = 2_000
# On a path longer than this, asking the prover at each edge costs more than it saves.
_LONG = 40


def exact_tree(f: Formula) -> ModalTree:
    """A tree whose class ``"yes"`` is equivalent to ``f``, and whose class ``"no"`` to ``~f``.

    The prover confirms the tree before it is returned. The size can be exponential in ``f``:
    past 20,000 nodes, the construction stops with a ``LogicError``.

    >>> from logic import equivalent, parse
    >>> tree = exact_tree(f := parse("<>(<>p & []q)"))
    >>> tree, equivalent(tree.class_formula("yes"), f)
    (<ModalTree: 11 nodes, height 5>, True)
    """
    check_limit(parts := len(subformulas(f)), MAX_SUBFORMULAS, "subformulas for an exact tree")
    builder = Builder(MAX_EXACT_NODES)
    if parts > _LONG and (path := builder.one_path(f, YES, NO)) is not None:
        tree = builder.build(path, Ignorance(), NO)
    else:
        question = builder.decide(f, builder.leaf(YES), builder.leaf(NO))
        tree = builder.build(question, AllModels(), NO)
    # A tree's class formulas partition the models (Theorem 2), so one of them is enough.
    if not is_valid(Iff(tree.class_formula(YES), f)):
        raise AssertionError(f"the tree built for {abbreviate(f)} is not equivalent to it")
    return tree
