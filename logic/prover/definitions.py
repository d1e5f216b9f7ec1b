"""What makes each literal true: as clauses for the solver, and as choices for the search."""

from collections.abc import Callable, Sequence
from itertools import chain, filterfalse

from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE
from logic.prover.rules import Rules
from logic.prover.tracer import Axiom, Definition, Source

# A disjunction up to this size is written into its parent's clause, without a variable.
MAX_INLINED = 8


class Definitions:
    """A literal is defined when it is first needed, and not its negation with it.

    That is the encoding of Plaisted and Greenbaum (1986). All depths share the definitions.
    """

    __slots__ = (
        *("_choices", "_deadline", "_forced", "_graph", "_merging", "_propositional", "_rules"),
        "known",
    )

    def __init__(self, rules: Rules, merging: bool, deadline: Deadline) -> None:
        self._graph, self._rules = rules.graph, rules
        self._merging, self._deadline = merging, deadline
        self.known: dict[int, tuple[Sequence[Sequence[int]], Sequence[int]]] = {}
        """The clauses by which a literal implies its meaning, and the operands to define next."""
        # A literal holds if all that it forces do, one literal of each of its choices, and some
        # propositional conditions that the solver sees to.
        self._forced: dict[int, Sequence[int]] = {}
        self._choices: dict[int, Sequence[Sequence[int]]] = {}
        self._propositional: set[int] = set()

    def define(self, literal: int) -> tuple[Sequence[Sequence[int]], Sequence[int]]:
        """Add a literal to ``known``, and return its entry."""
        graph, node = self._graph, abs(literal)
        if node in graph.conjuncts:
            self._define_junction(literal)
            return self.known[literal]
        self._forced[literal] = (literal,) if node in graph.boxes else ()
        self._choices[literal] = ()
        if -literal in graph.boxes:  # a diamond implies <>true
            self.known[literal] = ((node, -graph.box(graph.boxes[node][0], FALSE)),), ()
        else:
            self.known[literal] = (), ()
        if self._rules.properties and node not in graph.letters:
            self._apply_properties(literal)
        return self.known[literal]

    def reasons(self, literal: int) -> list[Source]:
        """Why each clause of a known literal holds."""
        if abs(literal) in self._graph.conjuncts:
            return [Definition(literal, part) for part in self._parts(literal)]
        is_diamond = -literal in self._graph.boxes
        names = ["successor", "functional"] if is_diamond else ["T"]
        clauses = zip(self.known[literal][0], names, strict=False)
        return [Axiom("tautology" if c[0] == -c[1] else name) for c, name in clauses]

    def needs(self, request: list[int], assignment: Callable[[], set[int]]) -> set[int]:
        """Boxes and diamonds of an assignment that, with its letters, make a request true in K.

        The solver gives every variable a value, and most of the diamonds among them are accidents.
        """
        forced, choices = self._forced, self._choices
        needed = set(chain.from_iterable(map(forced.__getitem__, request)))
        every_choice = chain.from_iterable(map(choices.__getitem__, request))
        if open_choices := list(filter(needed.isdisjoint, every_choice)):
            true = assignment()
            settled = true & self._propositional
            settled |= needed
            # The filter is lazy: it sees what the loop adds to the set and to the list.
            for choice in filter(settled.isdisjoint, open_choices):
                literal = next(filter(true.__contains__, choice))
                settled.add(literal)
                settled.update(forced[literal])
                needed.update(forced[literal])
                open_choices += choices[literal]
        return needed

    def justified(self, request: list[int], true: set[int]) -> set[int]:
        """The same in any class, with every literal on the way down to those boxes and diamonds."""
        forced, choices, is_true = self._forced.get, self._choices.get, true.__contains__
        found: set[int] = set()
        open_choices: list[Sequence[int]] = []
        # These are lazy too: a choice is made only when all that is forced has been found.
        chosen = (next(filter(is_true, c), 0) for c in filter(found.isdisjoint, open_choices))
        for fresh in chain([request[:]], ([literal] for literal in chosen if literal)):
            for literal in filterfalse(found.__contains__, fresh):
                found.add(literal)
                fresh += forced(literal, ())
                open_choices += choices(literal, ())
        return found

    def _apply_properties(self, literal: int) -> None:
        graph, rules, node = self._graph, self._rules, abs(literal)
        relation, body = (graph.boxes.get(node) or graph.counts[node])[:2]
        if node in graph.boxes and (implied := rules.consequence(literal)):
            self._forced[literal] = (implied,)
            self.known[literal] = (*self.known[literal][0], (-literal, implied)), (implied,)
            return
        if relation in rules.counted and relation in rules.reflexive:
            options: tuple[int, ...] = -body, body  # the world counts itself, one way or the other
        elif -literal in graph.boxes and rules.may_see_itself(relation):
            options = (-body,)  # if the world happens to satisfy that, it may be the witness
        else:
            return
        self._choices[literal] = (options,)
        # The tautology only makes the solver give the body a value.
        self.known[literal] = (*self.known[literal][0], (body, -body)), options

    def _parts(self, literal: int) -> Sequence[int]:
        graph = self._graph
        parts = graph.conjuncts.get(literal, (literal,))
        is_merged = literal > 0 and graph.depths[literal] and self._merging
        return graph.merge_boxes(parts) if is_merged else parts

    def _define_junction(self, literal: int) -> None:
        graph = self._graph
        conjuncts, depths, is_plain = graph.conjuncts, graph.depths, self._rules.is_plain
        clauses, forced, choices = [], [], []
        operands: set[int] = set()
        self._deadline.check()
        for part in self._deadline.watch(self._parts(literal)):
            if -part in conjuncts and (part == literal or len(conjuncts[-part]) <= MAX_INLINED):
                options = [-operand for operand in conjuncts[-part]]
            else:
                options = [part]
            clauses.append((-literal, *options))
            operands.update(options)
            if abs(part) in graph.boxes or (not is_plain and len(options) == 1):
                forced += options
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
