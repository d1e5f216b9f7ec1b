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
from itertools import chain, combinations, repeat
from typing import Any

MAX_BYTES = 100_000_000
WORK_PER_BYTE = 100  # literals that may be looked at, which keeps the time linear

# The fields of each kind of row: a relation, a formula, a step or a hint, a number, a word, the
# name of a relation, or a property. Each star makes it a list.
ROWS = {
    "relations": {"plain": "name p*", "all": "", "any": "", "converse": "r", "star": "r",
                  "compose": "r r", "union": "r r"},
    "formulas": {"letter": "w", "not": "f", "and": "f*", "or": "f*", "implies": "f f",
                 "iff": "f f", "diamond": "r n f", "box": "r n f"},
    "steps": {"assumption": "f*", "definition": "f*", "axiom": "f* w", "propagation": "f* h*",
              "modal": "f* s", "pigeonhole": "f* h* f** f**", "count": "f* s n*"},
}  # fmt: skip
S5 = ["serial", "reflexive", "symmetric", "transitive", "euclidean"]
WORDS = [*S5, "functional", "gl", "grz", "irreflexive", "antisymmetric", "connected", "confluent"]


class NotAProof(Exception):
    """The file is not in the format."""


class WrongProof(Exception):
    """A step does not follow."""


def check(data: bytes) -> dict[str, Any]:
    """The proof as plain data, if each of its steps follows."""
    Checker(proof := read(data), WORK_PER_BYTE * len(data)).run()
    return proof


def read(data: bytes) -> dict[str, Any]:
    """The proof as plain data, if each row has its fields and refers only to earlier rows."""
    if len(data) > MAX_BYTES:
        raise NotAProof(f"it is larger than {MAX_BYTES:,} bytes")
    try:
        proof = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise NotAProof(f"it is not JSON, or is cut short: {error}") from None
    keys = ["format", *ROWS, "assumptions", "goal"]
    if type(proof) is not dict or proof.get("format") != "proof/1" or set(proof) != set(keys):
        raise NotAProof(f"it is not a proof/1 object with just the keys {', '.join(keys)}")
    last = dict.fromkeys("rfs", 0)

    def fits(value: Any, field: str) -> bool:
        if field[-1] == "*":
            return type(value) is list and all(map(fits, value, repeat(field[:-1])))
        if type(value) is not int:
            is_word = type(value) is str and (
                field in ("w", "name") or (field == "p" and value in WORDS)
            )
            return is_word or (value is None and field == "name")
        if field in ("r", "f"):
            return 0 < abs(value) <= last[field]
        if field in ("s", "h"):
            return 0 < value <= last["s"] or (field == "h" and 0 < -value <= last["f"])
        return field == "n" and value >= 0

    for table, kinds in ROWS.items():
        rows: Any = proof[table] if type(proof[table]) is list else [None]
        for row in rows:
            is_known = type(row) is list and row and type(row[0]) is str and row[0] in kinds
            fields = kinds[row[0]].split() if is_known else []
            if not is_known or len(row) != 1 + len(fields) or not all(map(fits, row[1:], fields)):
                raise NotAProof(f"row {last[table[0]] + 1} of {table} is malformed")
            last[table[0]] += 1
    if not fits(proof["goal"], "f") or not fits(proof["assumptions"], "f*"):
        raise NotAProof("the goal or an assumption is not the number of a formula")
    return proof


class Checker:
    """What the numbers of a well-formed proof mean, and a method for each rule."""

    def __init__(self, proof: dict[str, Any], work: float) -> None:
        self.proof, self.assumptions, self.work = proof, set(proof["assumptions"]), work
        self.has: dict[int, set[str]] = {}  # the properties of a relation
        self.paths: dict[int, list[list[int]]] = {}  # a relation is the union of these compositions
        for r, (kind, *fields) in enumerate(proof["relations"], 1):
            self.has[r] = set(
                fields[1] if kind == "plain" else [*S5, kind] if kind == "all" else ()
            )
            self.has[-r] = self.has[r] & {"reflexive", "symmetric", "transitive", "all"}
            parts = [-fields[0]] if kind == "converse" else fields
            paths = {"union": [parts[:1], parts[1:]], "compose": [parts], "converse": [parts]}
            self.paths[r] = paths.get(kind, [])
            self.paths[-r] = [[-s for s in reversed(path)] for path in self.paths[r]]
        self.conjuncts: dict[int, list[int]] = {}  # a literal says that all of these are true
        self.at_least: dict[int, tuple[int, int, int]] = {}  # or that n r-successors satisfy a
        for f, row in enumerate(proof["formulas"], 1):
            match row:
                case "and", operands:
                    self.conjuncts[f] = operands
                case "or", operands:
                    self.conjuncts[-f] = [-a for a in operands]
                case "diamond", r, n, a:
                    self.at_least[f] = r, n, a
                case "box", r, n, a:
                    self.at_least[-f] = r, n, -a
                case "implies", a, b:
                    self.conjuncts[-f] = [a, -b]
                case "not", a:
                    self.conjuncts[f] = [-a]
        self.boxes = {-x: (r, -a) for x, (r, n, a) in self.at_least.items() if n == 1}
        self.proved: list[frozenset[int]] = [frozenset()]  # by the number of the step
        self.defining: dict[int, dict[frozenset[int], None]] = {}

    def run(self) -> None:
        for number, (rule, clause, *fields) in enumerate(self.proof["steps"], 1):
            if not getattr(self, rule)(clause, *fields):
                raise WrongProof(f"step {number} does not follow by the rule {rule!r}")
            self.proved.append(frozenset(clause))
        if not self.proof["steps"] or self.proof["steps"][-1][1] != [self.proof["goal"]]:
            raise WrongProof("the last step is not the goal")

    def assumption(self, clause: list[int]) -> bool:
        return len(clause) == 1 and clause[0] in self.assumptions

    def definition(self, clause: list[int]) -> bool:
        literals = frozenset(clause)
        return any(literals in self._definition(abs(x)) for x in literals)

    def propagation(self, clause: list[int], hints: list[int]) -> bool:
        """If the clause is false, the hinted clauses, in their order, force a contradiction."""
        return self._left_open(clause, hints) is None

    def pigeonhole(self, clause: list[int], hints: list[int], pigeons: Any, holes: Any) -> bool:
        """Or they leave disjoint clauses, whose literals fall into fewer exclusive sets."""
        seats = sorted(chain(*pigeons))
        return (left := self._left_open(clause, hints)) is None or (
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
        return self.proved[premise] <= {a, *(-self._inside(-x, r) for x in clause[1:])}

    def count(self, clause: list[int], premise: int, weights: list[int]) -> bool:
        """If the clause is false, some successors add up to a positive score. But none has one.

        A successor scores a literal's weight for being one of "at least n", and loses it for being
        one of "at most n - 1". The premise lists cases, one of which holds at each world.
        """
        bounds = [b for x in clause if (b := self.at_least.get(x) or self.at_least.get(-x))]
        if not len(clause) == len(bounds) == len(weights) or len({b[0] for b in bounds}) != 1:
            return False
        total = best = 0
        less: Counter[int] = Counter()  # how far below the best score a literal puts a successor
        for x, (_, n, a), weight in zip(clause, bounds, weights, strict=True):
            if x in self.at_least:
                total, less[a] = total - weight * (n - 1), less[a] + weight
            else:
                total, less[-a], best = total + weight * n, less[-a] + weight, best + weight
        cases = (self._spend({x, *self.conjuncts.get(x, ())}) for x in self.proved[premise])
        return total > 0 and all(sum(less[a] for a in case) >= best for case in cases)

    def axiom(self, clause: list[int], name: str) -> bool:
        """The clause has the axiom's shape, and the relation has its property."""
        x, y = [*clause, 0, 0][:2]
        if x not in self.boxes and -x not in self.boxes:
            return False
        r, a = self.boxes.get(x) or self.boxes[-x]
        has, inside, paths = self.has[r], self._inside, self.paths[r]
        match name, x in self.boxes, len(clause):
            case "T", False, 2:  # []a -> a
                return "reflexive" in has and y == a
            case "D", False, 2:  # []a -> <>a
                return "serial" in has and inside(-y, r) == -a
            case "4", False, 2:  # []a -> [][]a
                return "transitive" in has and inside(y, r) == -x
            case "5", True, 2:  # []a | []~[]a
                return "euclidean" in has and inside(y, r) == -x
            case "B", True, 2:  # []~[]y | y, where the inner box may look back
                return inside(-a, -r) == y or ("symmetric" in has and inside(-a, r) == y)
            case "functional", True, 2:  # []a | []~a
                return "functional" in has and inside(y, r) == -a
            case "Loeb", False, 2:  # []([]b -> b) -> []b
                return "gl" in has and self.conjuncts.get(-a) == [y, -inside(y, r)]
            case "Grz", False, 2 if "grz" in has:  # []([](y -> []y) -> y) -> y
                outer = self.conjuncts.get(-a) or [0]
                inner = self.conjuncts.get(-inside(outer[0], r)) or [0]
                shape = [outer[0], -y], [y, inner[-1]], y
                return (outer, inner, inside(-inner[-1], r)) == shape
            case "inclusion", False, 2 if "all" in has:  # [@all]a -> [s]a
                return y in self.boxes and self.boxes[y][1] == a
            case "inclusion", False, 2:  # [s|t]a -> [s]a, [s;t]a -> [s][t]a, and [r]a -> [r^-1]a
                return any(inside(y, *p) == a for p in [*paths, *[[-r]] * ("symmetric" in has)])
            case "decomposition", True, length if 0 < len(paths) < length:  # and the way back
                return all(inside(-z, *p) == a for z, p in zip(clause[1:], paths, strict=False))
        return False

    def _inside(self, literal: int, *path: int) -> int:
        """``a`` if the literal is ``[r][s]a`` for the path ``r, s``, and otherwise 0."""
        for r in path:
            s, a = self.boxes.get(literal, (0, 0))
            literal = a if s == r else 0
        return literal

    def _definition(self, f: int) -> dict[frozenset[int], None]:
        """The clauses that tie a formula to its operands, if its connective is propositional."""
        if f not in self.defining:
            clauses = []
            if (x := f if f in self.conjuncts else -f) in self.conjuncts:
                clauses = [[-x, a] for a in self.conjuncts[x]]
                clauses.append([x, *[-a for a in self.conjuncts[x]]])
            elif (row := self.proof["formulas"][f - 1])[0] == "iff":
                _, a, b = row
                clauses = [[-f, -a, b], [-f, a, -b], [f, a, b], [f, -a, -b]]
            self.defining[f] = dict.fromkeys(map(frozenset, clauses))
        return self.defining[f]

    def _left_open(self, clause: list[int], hints: list[int]) -> set[frozenset[int]] | None:
        """The hinted clauses without their false literals, or ``None`` at a contradiction."""
        false, left = set(clause), set()
        if any(-x in false for x in clause):
            return None
        for hint in hints:
            for hinted in [self.proved[hint]] if hint > 0 else self._definition(-hint):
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
            wanted.update(map(abs, fields[0] if kind in ("and", "or") else fields[2:] or fields))
    forms = {"all": "@all", "any": ".", "converse": "{}^-1", "star": "{}*", "compose": "({};{})",
             "union": "({}|{})", "not": "~{}", "implies": "({} -> {})", "iff": "({} <-> {})",
             "box": "[{}]", "diamond": "<{}>", "gl": "GL (transitive, and no path is infinite)",
             "grz": "Grz (a partial order in which no path rises for ever)"}  # fmt: skip
    frame, where, rel, text = list[str](), list[str](), dict[int, str](), dict[int, str]()

    def name(word: str | None) -> str:
        is_bare = re.fullmatch(r"(?!true\Z|false\Z)[A-Za-z][A-Za-z0-9_]*", word or "")
        return word or "" if is_bare or word is None else json.dumps(word)

    def short(written: str) -> str:
        where.extend([f"where: #{len(where) + 1} = {written}"] * (len(written) > 200))
        return f"#{len(where)}" if len(written) > 200 else written

    for r, (kind, *fields) in enumerate(proof["relations"], 1):
        rel[r] = short(
            name(fields[0]) if kind == "plain" else forms[kind].format(*map(rel.get, fields))
        )
        rel[-r] = rel[r] + "^-1"
        if kind == "plain" and fields[1]:
            frame.append(f"frame: <{rel[r]}> is {', '.join(forms.get(w, w) for w in fields[1])}")
    for f in sorted(wanted):
        match proof["formulas"][f - 1]:
            case "letter", word:
                written = name(word)
            case kind, []:
                written = "true" if kind == "and" else "false"
            case kind, [*parts]:
                written = f"({(' & ' if kind == 'and' else ' | ').join(text[a] for a in parts)})"
            case kind, r, n, a:
                written = forms[kind].format(rel[r]) + f"{{{n}}}" * (n != 1) + text[a]
            case kind, *parts:
                written = forms[kind].format(*map(text.get, parts))
        text[f] = short(written)
        text[-f] = "~" + text[f]
    assuming = [f"assuming: {text[x]}" for x in proof["assumptions"]] or ["assuming: nothing"]
    return "\n".join([f"valid: {text[proof['goal']]}", *(frame or ["frame: K"]), *assuming, *where])


def main(arguments: list[str]) -> int:
    """The exit status is 0 for a proof, 1 for a wrong one, and 2 for anything else."""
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
    return status


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1:]))
    finally:
        os._exit(2)  # Python's own status for a full disk or a fault would be 1, which is a verdict
