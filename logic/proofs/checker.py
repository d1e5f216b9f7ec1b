"""The checker for proofs in the format ``proof/1``. Run it as ``python checker.py FILE``.

It stands alone, so this file is all that a reader must trust. A proof numbers relations, formulas
and steps from 1. The number ``-n`` is the converse of relation ``n``, or the negation of formula
``n``. Each step states a clause, a disjunction of such literals, that is true at every world of
every model of the class in which the assumptions are true everywhere. The last is the goal alone.
"""

import json
import os
import re
import sys
from collections import Counter
from itertools import chain, combinations
from typing import Any

MAX_BYTES = 100_000_000
WORK_PER_BYTE = 100  # literals that may be looked at, which keeps the time linear

# The fields of each kind of row. A list is a list of such, and `...` repeats the last field.
RELATIONS: dict[str, list[Any]] = {
    "plain": ["name or null", ["property"]], "all": [], "any": [], "converse": ["relation"],
    "star": ["relation"], "compose": ["relation"] * 2, "union": ["relation"] * 2,
}  # fmt: skip
FORMULAS: dict[str, list[Any]] = {
    "letter": ["name"], "not": ["literal"], "and": [["literal"]], "or": [["literal"]],
    "implies": ["literal"] * 2, "iff": ["literal"] * 2,
    "diamond": ["relation", "number", "literal"], "box": ["relation", "number", "literal"],
}  # fmt: skip
STEPS: dict[str, list[Any]] = {
    "assumption": [["literal"]], "definition": [["literal"]], "axiom": [["literal"], "name"],
    "propagation": [["literal"], ["hint"]], "modal": [["literal"], "step"],
    "pigeonhole": [["literal"], ["hint"], [["literal"]], [["literal"]]],
    "count": [["literal"], "step", ["number"]],
}  # fmt: skip
S5 = {"serial", "reflexive", "symmetric", "transitive", "euclidean"}
PROPERTIES = S5 | {"functional", "gl", "grz"}
PROPERTIES |= {"irreflexive", "antisymmetric", "connected", "confluent"}  # no axiom uses these


class NotAProof(Exception):
    """The file is not in the format."""


class WrongProof(Exception):
    """A step does not follow."""


def check(data: bytes) -> dict[str, Any]:
    """The proof as plain data, if each of its steps follows."""
    proof = read(data)
    checker = Checker(proof, WORK_PER_BYTE * len(data))
    for number, (rule, clause, *rest) in enumerate(proof["steps"], 1):
        if not getattr(checker, rule)(clause, *rest):
            raise WrongProof(f"step {number} does not follow by the rule {rule!r}")
        checker.hinted[number] = [frozenset(clause)]
    if not proof["steps"] or proof["steps"][-1][1] != [proof["goal"]]:
        raise WrongProof("the last step is not the goal")
    return proof


def read(data: bytes) -> dict[str, Any]:
    """The proof as plain data, if each row has its fields and refers only to earlier rows."""
    if len(data) > MAX_BYTES:
        raise NotAProof(f"it is larger than {MAX_BYTES:,} bytes")
    try:
        proof = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise NotAProof(f"it is not JSON, or is cut short: {error}") from None
    keys = ["assumptions", "format", "formulas", "goal", "relations", "steps"]
    if type(proof) is not dict or proof.get("format") != "proof/1" or sorted(proof) != keys:
        raise NotAProof(f"it is not a proof/1 object with just the keys {', '.join(keys)}")
    last = {"relations": 0, "formulas": 0, "steps": 0}

    def fits(value: Any, field: Any) -> bool:
        if type(field) is list:
            return type(value) is list and all(fits(item, field[0]) for item in value)
        if field in ("name", "name or null", "property"):
            named = type(value) is str and (field != "property" or value in PROPERTIES)
            return named or (value is None and field == "name or null")
        if type(value) is not int or field == "number":
            return type(value) is int and value >= 0
        if field == "step" or (field == "hint" and value > 0):
            return 0 < value <= last["steps"]
        return 0 < abs(value) <= last["relations" if field == "relation" else "formulas"]

    for table, kinds in ("relations", RELATIONS), ("formulas", FORMULAS), ("steps", STEPS):
        if type(proof[table]) is not list:
            raise NotAProof(f"{table} is not a list")
        for row in proof[table]:
            fields = (
                kinds.get(row[0]) if type(row) is list and fits(row[:1], ["name"]) and row else None
            )
            if fields is None or len(row) != 1 + len(fields) or not all(map(fits, row[1:], fields)):
                raise NotAProof(f"row {last[table] + 1} of {table} is malformed")
            last[table] += 1
    if not fits(proof["goal"], "literal") or not fits(proof["assumptions"], ["literal"]):
        raise NotAProof("the goal or an assumption is not the number of a formula")
    return proof


class Checker:
    """What the numbers of one proof mean, and a method for each rule."""

    def __init__(self, proof: dict[str, Any], work: int) -> None:
        self.assumptions, self.work = set(proof["assumptions"]), work
        self.properties: dict[int, set[str]] = {}
        self.paths: dict[int, list[list[int]]] = {}  # a relation is the union of these compositions
        self.universal = set()
        for r, (kind, *fields) in enumerate(proof["relations"], 1):
            self.properties[r] = (
                set(fields[1]) if kind == "plain" else S5 if kind == "all" else set()
            )
            self.properties[-r] = self.properties[r] & {"reflexive", "symmetric", "transitive"}
            if kind == "all":
                self.universal |= {r, -r}
            elif kind in ("converse", "compose", "union"):
                steps = [-fields[0]] if kind == "converse" else fields
                self.paths[r] = [[s] for s in steps] if kind == "union" else [steps]
                self.paths[-r] = [[-s for s in reversed(path)] for path in self.paths[r]]

        self.conjuncts: dict[int, list[int]] = {}  # a literal says that all of these are true
        self.at_least: dict[int, tuple[int, int, int]] = {}  # or that n r-successors satisfy a
        self.hinted: dict[int, list[frozenset[int]]] = {}  # a step's clause, a formula's definition
        for f, (kind, *fields) in enumerate(proof["formulas"], 1):
            clauses = []
            match kind, *fields:
                case "and", operands:
                    self.conjuncts[f] = operands
                case "or", operands:
                    self.conjuncts[-f] = [-a for a in operands]
                case "not", a:
                    self.conjuncts[f] = [-a]
                case "implies", a, b:
                    self.conjuncts[-f] = [a, -b]
                case "iff", a, b:
                    clauses = [[-f, -a, b], [-f, a, -b], [f, a, b], [f, -a, -b]]
                case "diamond", r, n, a:
                    self.at_least[f] = r, n, a
                case "box", r, n, a:
                    self.at_least[-f] = r, n, -a
            for x in self.conjuncts.keys() & (f, -f):
                clauses = [[-x, a] for a in self.conjuncts[x]] + [
                    [x, *(-a for a in self.conjuncts[x])]
                ]
            self.hinted[-f] = list(map(frozenset, clauses))
        self.definitions = set(chain.from_iterable(self.hinted.values()))
        self.boxes = {-x: (r, -a) for x, (r, n, a) in self.at_least.items() if n == 1}

    def assumption(self, clause: list[int]) -> bool:
        return len(clause) == 1 and clause[0] in self.assumptions

    def definition(self, clause: list[int]) -> bool:
        return frozenset(clause) in self.definitions

    def propagation(self, clause: list[int], hints: list[int]) -> bool:
        """If the clause is false, the hinted clauses, in their order, force a contradiction."""
        return self._left_open(clause, hints) is None

    def pigeonhole(
        self, clause: list[int], hints: list[int], pigeons: list[list[int]], holes: list[list[int]]
    ) -> bool:
        """Or they leave disjoint clauses, whose literals fall into fewer exclusive sets."""
        if (left := self._left_open(clause, hints)) is None:
            return True
        seats = sorted(chain(*pigeons))
        return (
            len(pigeons) > len(holes)
            and sorted(set(seats)) == seats == sorted(chain(*holes))
            and left.issuperset(map(frozenset, pigeons))
            and all({-a, -b} in left for hole in holes for a, b in combinations(hole, 2))
        )

    def modal(self, clause: list[int], premise: int) -> bool:
        """From ``a | b | c`` infer ``[r]a | <r>b | <r>c``."""
        if not clause or clause[0] not in self.boxes:
            return False
        r, a = self.boxes[clause[0]]
        others = {-self._inside(-x, r) for x in clause[1:]}
        return self.hinted[premise][0] <= {a, *others}

    def count(self, clause: list[int], premise: int, weights: list[int]) -> bool:
        """If the clause is false, some successors add up to a positive score. But none has one.

        A successor scores a literal's weight for being one of "at least n", and loses it for being
        one of "at most n - 1". The premise lists cases, one of which holds at each world.
        """
        bounds = [self.at_least.get(x) or self.at_least.get(-x) for x in clause]
        if len(weights) != len(clause) or len({b and b[0] for b in bounds}) != 1:
            return False
        total = best = 0
        less: Counter[int] = Counter()  # how far below the best score each literal puts a successor
        for x, bound, weight in zip(clause, bounds, weights, strict=True):
            if bound is None:
                return False
            _, n, a = bound
            if x in self.at_least:
                total, less[a] = total - weight * (n - 1), less[a] + weight
            else:
                total, less[-a], best = total + weight * n, less[-a] + weight, best + weight
        cases = (self._spend({x, *self.conjuncts.get(x, ())}) for x in self.hinted[premise][0])
        return total > 0 and all(sum(less[a] for a in case) >= best for case in cases)

    def axiom(self, clause: list[int], name: str) -> bool:
        """The clause has the axiom's shape, and the relation has its property."""
        x, y = [*clause, 0, 0][:2]
        if x not in self.boxes and -x not in self.boxes:
            return False
        r, a = self.boxes.get(x) or self.boxes[-x]
        has, inside, paths = self.properties[r], self._inside, self.paths.get(r, [])
        if name == "decomposition":  # [s]a & [t]a -> [s|t]a, and [s][t]a -> [s;t]a
            parts = [inside(-z, *path) for z, path in zip(clause[1:], paths, strict=False)]
            return x in self.boxes and bool(paths) and parts == [a] * len(paths)
        if len(clause) != 2:
            return False
        match name, x in self.boxes:
            case "T", False:  # []a -> a
                return "reflexive" in has and y == a
            case "D", False:  # []a -> <>a
                return "serial" in has and inside(-y, r) == -a
            case "4", False:  # []a -> [][]a
                return "transitive" in has and inside(y, r) == -x
            case "5", True:  # []a | []~[]a
                return "euclidean" in has and inside(y, r) == -x
            case "B", True:  # []~[]y | y, where the inner box may look back
                return inside(-a, -r) == y or ("symmetric" in has and inside(-a, r) == y)
            case "functional", True:  # []a | []~a
                return "functional" in has and inside(y, r) == -a
            case "Loeb", False:  # []([]b -> b) -> []b
                return "gl" in has and self.conjuncts.get(-a) == [y, -inside(y, r)]
            case "Grz", False:  # []([](y -> []y) -> y) -> y
                z = self.conjuncts.get(-a) or [0]
                last = self.conjuncts.get(-inside(z[0], r)) or [0]
                shaped = z == [z[0], -y] and last == [y, last[-1]] and inside(-last[-1], r) == y
                return "grz" in has and shaped
            case "inclusion", False if r in self.universal:  # [@all]a -> [s]a
                return y in self.boxes and self.boxes[y][1] == a
            case "inclusion", False:  # [s|t]a -> [s]a, [s;t]a -> [s][t]a, and [r]a -> [r^-1]a
                return any(inside(y, *p) == a for p in [*paths, *[[-r]] * ("symmetric" in has)])
        return False

    def _inside(self, literal: int, *path: int) -> int:
        """``a`` if the literal is ``[r][s]a`` for the path ``r, s``, and otherwise 0."""
        for r in path:
            s, a = self.boxes.get(literal, (0, 0))
            literal = a if s == r else 0
        return literal

    def _left_open(self, clause: list[int], hints: list[int]) -> set[frozenset[int]] | None:
        """The hinted clauses without their false literals, or ``None`` at a contradiction."""
        false, left = set(clause), set()
        if any(-x in false for x in clause):
            return None
        for hinted in chain.from_iterable(map(self.hinted.__getitem__, hints)):
            if not (rest := self._spend(hinted) - false):
                return None
            if len(rest) == 1:
                false.add(-min(rest))
            left.add(rest)
        return left

    def _spend(self, literals: Any) -> Any:
        self.work -= len(literals)
        if self.work < 0:
            raise NotAProof(f"it asks for more than {WORK_PER_BYTE} units of work for each byte")
        return literals


def statement(proof: dict[str, Any]) -> str:
    """What a proof shows, as text. Long parts are named, so that sharing cannot blow it up."""
    wanted = {abs(x) for x in (proof["goal"], *proof["assumptions"])}
    for f, (kind, *fields) in reversed(list(enumerate(proof["formulas"], 1))):
        if f in wanted and kind != "letter":
            last = fields[0] if kind in ("and", "or") else fields[-1 if len(fields) == 3 else 0 :]
            wanted.update(map(abs, last))
    rel: dict[int, str] = {}
    text: dict[int, str] = {}
    frame: list[str] = []
    where: list[str] = []

    def name(word: str) -> str:
        bare = re.fullmatch("[A-Za-z][A-Za-z0-9_]*", word) and word not in ("true", "false")
        return word if bare else json.dumps(word)

    def short(written: str) -> str:
        if len(written) > 200:
            where.append(f"where: #{len(where) + 1} = {written}")
        return written if len(written) <= 200 else f"#{len(where)}"

    forms = {"all": "@all", "any": ".", "converse": "{}^-1", "star": "{}*", "compose": "({};{})"}
    forms |= {"union": "({}|{})", "not": "~{}", "implies": "({} -> {})", "iff": "({} <-> {})"}
    for r, (kind, *fields) in enumerate(proof["relations"], 1):
        if kind == "plain":
            rel[r] = "" if fields[0] is None else name(fields[0])
            frame += [f"frame: <{rel[r]}> is {', '.join(fields[1])}"] if fields[1] else []
        rel[r] = short(rel[r] if kind == "plain" else forms[kind].format(*map(rel.get, fields)))
        rel[-r] = rel[r] + "^-1"
    for f in sorted(wanted):
        match proof["formulas"][f - 1]:
            case "letter", word:
                written = name(word)
            case "and", parts:
                written = f"({' & '.join(text[a] for a in parts)})" if parts else "true"
            case "or", parts:
                written = f"({' | '.join(text[a] for a in parts)})" if parts else "false"
            case kind, r, n, a if type(a) is int and kind in ("box", "diamond"):
                written = ("[{}]" if kind == "box" else "<{}>").format(rel[r])
                written += ("" if n == 1 else f"{{{n}}}") + text[a]
            case kind, *parts:
                written = forms[kind].format(*map(text.get, parts))
        text[f] = short(written)
        text[-f] = "~" + text[f]
    assuming = [f"assuming: {text[x]}" for x in proof["assumptions"]] or ["assuming: nothing"]
    return "\n".join([f"valid: {text[proof['goal']]}", *(frame or ["frame: K"]), *assuming, *where])


def main(arguments: list[str]) -> int:
    """The exit status is 0 for a proof, 1 for a wrong one, and 2 for anything else."""
    try:
        try:
            if len(arguments) != 1:
                raise NotAProof("the usage is: python checker.py FILE")
            with open(arguments[0], "rb") as file:
                status, message = 0, statement(check(file.read(MAX_BYTES + 1)))
        except WrongProof as error:
            status, message = 1, f"wrong proof: {error}"
        except (NotAProof, OSError, MemoryError) as error:
            status, message = 2, f"not a proof: {str(error) or 'the memory ran out'}"
        print(message, file=sys.stderr if status == 2 else sys.stdout, flush=True)
    except OSError:
        return 2
    return status


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))  # a last flush of a full disk must not change the status
