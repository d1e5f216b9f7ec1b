"""Strong completeness: every formula is equivalent to a class formula of a two-class tree."""

from logic.errors import EngineFault, InputError
from logic.formula import BOTTOM, TOP, Formula, Graded, Iff, diamond, subformulas
from logic.limits import check_limit
from logic.prover import is_valid
from logic.prover.deadline import without_full_collections
from logic.recursion import complete
from logic.syntax.printer import abbreviate
from trees.conditions import no_back_edges
from trees.construction.context import Context
from trees.construction.draft import YES
from trees.construction.knowledge import AllModels, Ignorance
from trees.construction.propositional import expansion
from trees.construction.questions import Questioner
from trees.construction.relaxation import Relaxation, has_built_relations
from trees.construction.site import Tip
from trees.family import MODAL, Family, allows, check_family
from trees.tree import ModalTree

MAX_EXACT_NODES = 20_000
MAX_SUBFORMULAS = 2_000
# On a path longer than this, asking the prover at each edge costs more than it saves.
_LONG = 40


def exact_tree(f: Formula, *, family: Family = MODAL) -> ModalTree:
    """A tree whose class ``"yes"`` is equivalent to ``f``, and whose class ``"no"`` to ``~f``.

    A formula that counts needs the family ``GRADED``. The prover confirms the tree before it is
    returned. The size can be exponential in ``f``: past 20,000 nodes, the construction stops with
    a ``TooLargeError``.

    >>> from logic import equivalent, parse
    >>> tree = exact_tree(f := parse("<>(<>p & []q)"))
    >>> tree, equivalent(tree.class_formula("yes"), f)
    (<ModalTree: 11 nodes, height 5>, True)
    """
    check_limit(len(subformulas(f)), MAX_SUBFORMULAS, "subformulas for an exact tree")
    check_counts(f, check_family(family))
    tree = unconfirmed_tree(f, family)
    # A tree's class formulas partition the models (Theorem 2), so one of them is enough.
    with without_full_collections():  # a tall tree's formula has a million parts
        yes = tree.class_formula(YES) if YES in tree.classes else BOTTOM
        if is_valid(Relaxation()(Iff(yes, f)) if has_built_relations(f) else Iff(yes, f)):
            return tree
    rules = "contributor", "path_formula", "class_formula"
    if all(getattr(family, rule) is getattr(MODAL, rule) for rule in rules):
        raise EngineFault(f"the tree built for {abbreviate(f)} is not equivalent to it")
    raise InputError(
        f"the construction rests on the paper's formulas: with those of {family!r}, "
        f"its tree is not equivalent to {abbreviate(f)}"
    )


def unconfirmed_tree(f: Formula, family: Family, max_nodes: int | None = None) -> ModalTree:
    """What the construction gives, before the prover has seen it."""
    max_nodes = max_nodes or MAX_EXACT_NODES
    if no_back_edges in family.conditions and not f.modal_depth:
        return ModalTree(expansion(f, max_nodes), family=family)
    questioner = Questioner(max_nodes)
    g = questioner.planner.prepared(f)
    if len(subformulas(f)) > _LONG and questioner.planner.profile(g).linear:
        call = questioner.test(g, Context(), Tip(0, Ignorance()))
    else:
        call = questioner.decide(f, Tip(0, AllModels()))
    return questioner.two_classes(complete(call), family)


def check_counts(f: Formula, family: Family) -> None:
    """Refuse a formula that counts in a way that the family's trees cannot."""
    for g in subformulas(f):
        if (
            isinstance(g, Graded)
            and g.count
            and not allows(family, diamond(TOP, g.relation, g.count))
        ):
            raise InputError(
                f"the trees of {family!r} cannot count as in {abbreviate(g)}: give family=GRADED"
            )
