"""What makes each literal true: as clauses for the solver, and as choices for the search."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE, Graph

# A disjunction up to this size is written into its parent's clause, without a variable.
MAX_INLINED = 8


class Definitions:
    """A literal is defined when it is first needed, and not its negation with it.

    That is the encoding of Plaisted and Greenbaum (1986). All depths share the definitions.
    """

    __slots__ = ("_choices", "_deadline", "_forced", "_graph", "_propositional", "known")

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self._graph, self._deadline = graph, deadline
        self.known: dict[int, tuple[Sequence[Sequence[int]], Sequence[int]]] = {}
        """The clauses by which a literal implies its meaning, and the operands to define next."""
        # A literal holds if all its forced boxes and diamonds do, one literal of each of its
        # choices, and some propositional conditions that the solver sees to.
        self._forced: dict[int, Sequence[int]] = {}
        self._choices: dict[int, Sequence[Sequence[int]]] = {}
        self._propositional: set[int] = set()

    def define(self, literal: int) -> tuple[Sequence[Sequence[int]], Sequence[int]]:
        """Add a literal to ``known``, and return its entry."""
        graph, node = self._graph, abs(literal)
        self._forced[literal] = (literal,) if node in graph.boxes else ()
        self._choices[literal] = ()
        if node in graph.conjuncts:
            self._define_junction(literal)
        elif -literal in graph.boxes:  # a diamond implies <>true
            self.known[literal] = ((node, -graph.box(graph.boxes[node][0], FALSE)),), ()
        else:
            self.known[literal] = (), ()
        return self.known[literal]

    def needs(self, request: list[int], assignment: Callable[[], set[int]]) -> set[int]:
        """Boxes and diamonds of an assignment that, with its letters, make the request true.

        The solver gives every variable a value, and most of the diamonds among them are accidents.
        """
        forced, choices = self._forced, self._choices
        needed = set(chain.from_iterable(map(forced.__getitem__, request)))
        open_choices = list(chain.from_iterable(map(choices.__getitem__, request)))
        if open_choices:
            true = assignment()
            settled = true & self._propositional
            settled |= needed
            # The filter is lazy: it sees what the loop adds to the set and to the list.
            for choice in filter(settled.isdisjoint, open_choices):
                self._deadline.check()
                literal = next(filter(true.__contains__, choice))
                settled.add(literal)
                settled.update(forced[literal])
                needed.update(forced[literal])
                open_choices += choices[literal]
        return needed

    def _define_junction(self, literal: int) -> None:
        graph = self._graph
        conjuncts, depths = graph.conjuncts, graph.depths
        parts: Iterable[int] = conjuncts.get(literal, (literal,))
        if literal > 0 and depths[literal]:
            parts = graph.merge_boxes(parts)
        clauses, forced, choices = [], [], []
        operands: set[int] = set()
        for part in parts:
            self._deadline.check()
            if -part in conjuncts and (part == literal or len(conjuncts[-part]) <= MAX_INLINED):
                options = [-operand for operand in conjuncts[-part]]
            else:
                options = [part]
            clauses.append((-literal, *options))
            operands.update(options)
            if abs(part) in graph.boxes:
                forced.append(part)
            elif depths[abs(part)]:
                choices.append(self._choice(options))
        # Tuples of numbers are no work for the garbage collector, whose pauses ignore the deadline.
        self._forced[literal], self._choices[literal] = tuple(forced), tuple(choices)
        compound = [operand for operand in operands if abs(operand) not in graph.letters]
        self.known[literal] = tuple(clauses), tuple(compound)

    def _choice(self, options: list[int]) -> tuple[int, ...]:
        """The options from cheap to dear: a diamond costs a successor, so it comes last."""
        boxes, depths = self._graph.boxes, self._graph.depths
        self._propositional.update([option for option in options if not depths[abs(option)]])
        return tuple(sorted(options, key=lambda option: (-option in boxes, depths[abs(option)])))
