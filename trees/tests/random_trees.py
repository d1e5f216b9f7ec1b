"""Seeded random trees, as documents, and the definitions read literally, as slow twins."""

from itertools import count

from logic import BOTTOM, TOP, Box, Diamond, GradedBox, GradedDiamond, KripkeModel, holds, parse

PAIRS = [
    ("true", "false"),
    ("p", "~p"),
    ("q", "~q"),
    ("<>true", "[]false"),
    ("<>true", "[]false"),
    ("<R>true", "[R]false"),
]
GRADED_PAIRS = [
    *PAIRS[:4],
    ("<>{2}true", "[]{2}false"),
    ("<^-1>true", "[^-1]false"),
    ("<R^-1>{2}true", "[R^-1]{2}false"),
]


def random_document(rng, splits, *, legal=True, pairs=PAIRS):
    """A tree that tends to be tall. Unless ``legal``, it breaks the conditions now and then."""
    nodes, parent, entered_by = {"n0": {}}, {"n0": None}, {"n0": "true"}
    frontier, taken, names = ["n0"], set(), (f"n{i}" for i in count(1))
    for _ in range(splits):
        if not frontier:
            break
        node = frontier.pop(rng.choice([-1, -1, -2 % len(frontier), rng.randrange(len(frontier))]))
        targets = [t for t in _nesting_targets(nodes, parent, node) if t not in taken]
        forced = entered_by[node].endswith("false")
        if forced and not targets and (legal or rng.random() < 0.8):
            continue
        if targets and (forced or rng.random() < 0.35):
            nodes[node]["back"] = rng.choice(targets)
            taken.add(nodes[node]["back"])
        pair = rng.sample(rng.choice(pairs), 2)
        if not legal and rng.random() < 0.03:
            pair[1] = rng.choice(rng.choice(pairs))
        for side, decision in zip(("left", "right"), pair, strict=True):
            child = next(names)
            nodes[node][side] = [decision, child]
            nodes[child], parent[child], entered_by[child] = {}, node, decision
            frontier.append(child)
    internal = [name for name, node in nodes.items() if node and name != "n0"]
    for name in [] if legal else internal:
        if rng.random() < 0.15:
            above = ancestors(parent, name)[:-1]
            nodes[name]["back"] = rng.choice(above if rng.random() < 0.8 else internal)
    for node in nodes.values():
        if not node:
            node["class"] = rng.choice(["a", "b", 3])
    return {"format": "modal-tree/1", "root": "n0", "nodes": nodes}


def random_model(rng):
    worlds = range(rng.randint(1, 4))
    edges = [(a, b, r) for a in worlds for b in worlds for r in (None, "R") if rng.random() < 0.4]
    return KripkeModel({w: [p for p in "pq" if rng.random() < 0.5] for w in worlds}, edges, 0)


def _nesting_targets(nodes, parent, node):
    branch = ancestors(parent, node)[:-1]
    reach = 0
    for i, target in enumerate(branch[1:], 1):
        if reach < i:
            yield target
        reach = max(reach, branch.index(nodes[target].get("back", target)))


def ancestors(parent, node):
    """From the node itself up to the root."""
    return [] if node is None else [node, *ancestors(parent, parent[node])]


class Literal:
    """Definitions 3 to 7, word for word."""

    def __init__(self, document):
        self.nodes, self.root = document["nodes"], document["root"]
        self.parent, self.decision, self.side = {self.root: None}, {}, {}
        for name, node in self.nodes.items():
            for side in ("left", "right") if "left" in node else ():
                decision, child = node[side]
                self.parent[child], self.decision[child] = name, parse(decision)
                self.side[child] = side

    def b(self, v):
        return self.nodes[v].get("back", v)

    def above(self, v):
        return ancestors(self.parent, v)[1:]

    def broken(self):
        """Each broken condition, with the nodes whose back-edge or edges break it."""
        b, above = self.b, self.above
        splits = [v for v in self.nodes if "left" in self.nodes[v]]
        pointing = [v for v in splits if b(v) != v]
        pairs = {frozenset(pair) for pair in PAIRS}
        at_fault = {
            1: [v for v in pointing if b(v) not in above(v)],
            2: [v for v in pointing for w in pointing if v != w and b(v) == b(w)],
            3: [
                v for v in splits for w in above(v) if b(v) in above(w) and b(v) not in above(b(w))
            ],
            4: [
                v
                for v in splits
                if self.decision.get(v) in (BOTTOM, Box(BOTTOM), Box(BOTTOM, "R")) and b(v) == v
            ],
            5: [v for v in splits if {self.nodes[v][s][0] for s in ("left", "right")} not in pairs],
        }
        return {number: set(nodes) for number, nodes in at_fault.items() if nodes}

    def path(self, node, start=None):
        branch = ancestors(self.parent, node)[::-1]
        return branch[branch.index(start or self.root) :]

    def contributor(self, path):
        return next((v for v in path[2:-1] if self.b(v) == path[1]), path[1])

    def formula(self, path):
        if len(path) <= 2:
            return self.decision[path[1]] if len(path) == 2 else TOP
        decision, c = self.decision[path[1]], path.index(self.contributor(path))
        a, b = self.formula(path[1 : c + 1]), self.formula(path[c:])
        agree = self.side[path[1]] == self.side[path[c + 1]]
        implicative = self.side[path[c + 1]] != self.side[path[-1]]
        modal = isinstance(decision, Diamond | GradedDiamond)
        if (agree and not implicative) or (not agree and implicative):
            return (
                GradedDiamond(a & b, decision.count, decision.relation)
                if modal
                else decision & (a & b)
            )
        if modal:
            return GradedBox(a >> b, decision.count, decision.relation)
        return decision >> (a >> b)

    def run(self, model):
        path = [self.root]
        while "left" in (node := self.nodes[path[-1]]):
            children = node["left"][1], node["right"][1]
            [child] = [c for c in children if holds(model, self.formula([*path, c]))]
            path.append(child)
        return path
