"""The loops of partition refinement, as kernels of ``logic.compiled``.

This is Paige and Tarjan's algorithm (*Three partition refinement algorithms*, 1987), with its
splitters taken in rounds. Round 0 splits by letters, and round k by the blocks that round k - 1
made. So after round k two worlds share a block exactly when they are bisimilar to depth k.

When a block splits, the smaller part gets the new number. Only new blocks become splitters, so a
world is in O(log n) of them. What is true of the larger part follows from the *counters*. Each
holds the number of edges of one relation that lead from one world into one region, and a splitter
is taken out of its region when its turn comes.

With counting, worlds are split by their number of edges into a splitter, which is colour
refinement. The number for the larger part then follows by subtraction, and needs no counters.
"""

from typing import NamedTuple

from logic.compiled import Cells

NONE = -1

# The places in ``Partition.progress``.
BLOCKS, ROUND, NEXT_SPLITTER, END_OF_ROUND, COUNTERS = range(5)


class Partition(NamedTuple):
    """Block ``b`` holds the worlds ``order[start[b]:stop[b]]``."""

    order: Cells
    place: Cells  # for each world, where it is in order
    block: Cells  # for each world
    start: Cells
    stop: Cells
    parent: Cells  # for each block, the one that it was cut from
    born: Cells  # for each block, the round in which that happened
    marked: Cells  # for each block, how many worlds split() has moved to its front
    touched: Cells  # the blocks that have such worlds
    progress: Cells


class Incoming(NamedTuple):
    """The edges into world ``w`` are numbered from ``first[w]`` up to ``first[w + 1]``."""

    first: Cells
    source: Cells
    relation: Cells
    counter: Cells
    count: Cells  # for each counter


class Splitters(NamedTuple):
    """The splitters of this round, and room to work on one."""

    start: Cells  # a block as it was when the round began; later splits only permute it
    stop: Cells
    relations: Cells  # those that have an edge into the splitter
    head: Cells  # for each relation, a linked list of such edges
    link: Cells
    sources: Cells  # the worlds that have such an edge, of one relation
    tally: Cells  # for each of them, how many
    counter: Cells  # for each of them, the counter of those edges


def split(partition: Partition, worlds: Cells, begin: int, end: int) -> None:
    """Separate ``worlds[begin:end]``, which are distinct, from the rest of their blocks."""
    order, place, block, start, stop, parent, born, marked, touched, progress = partition
    touches = 0
    for i in range(begin, end):
        world = worlds[i]
        b = block[world]
        if marked[b] == 0:
            touched[touches] = b
            touches += 1
        here, front = place[world], start[b] + marked[b]
        other = order[front]
        order[here], place[other] = other, here
        order[front], place[world] = world, front
        marked[b] += 1
    for i in range(touches):
        b = touched[i]
        cut = start[b] + marked[b]
        marked[b] = 0
        if cut == stop[b]:
            continue
        new = progress[BLOCKS]
        progress[BLOCKS] += 1
        parent[new], born[new] = b, progress[ROUND]
        if cut - start[b] <= stop[b] - cut:
            start[new], stop[new], start[b] = start[b], cut, cut
        else:
            start[new], stop[new], stop[b] = cut, stop[b], cut
        for j in range(start[new], stop[new]):
            block[order[j]] = new


def split_by_each(partition: Partition, worlds: Cells, bounds: Cells) -> None:
    """Split by each set ``worlds[bounds[i]:bounds[i + 1]]``."""
    for i in range(len(bounds) - 1):
        split(partition, worlds, bounds[i], bounds[i + 1])


def advance(
    partition: Partition,
    edges: Incoming,
    splitters: Splitters,
    counting: bool,
    last_round: int,
    budget: int,
) -> bool:
    """Take splitters until about ``budget`` steps are spent. Return whether any work is left."""
    order, block, start, stop = partition.order, partition.block, partition.start, partition.stop
    progress = partition.progress
    first, source, relation, counter, count = edges
    splitter_start, splitter_stop, relations, head, link, sources, tally, counter_of = splitters
    while budget > 0:
        splitter = progress[NEXT_SPLITTER]
        if splitter == progress[BLOCKS] or progress[BLOCKS] == len(order):
            return False
        if splitter == progress[END_OF_ROUND]:
            if progress[ROUND] == last_round:
                return False
            progress[ROUND] += 1
            progress[END_OF_ROUND] = progress[BLOCKS]
            for b in range(splitter, progress[BLOCKS]):
                splitter_start[b], splitter_stop[b] = start[b], stop[b]
        progress[NEXT_SPLITTER] += 1

        # List the edges into the splitter by relation. A block of one world cannot split.
        listed = 0
        for i in range(splitter_start[splitter], splitter_stop[splitter]):
            begin, end = first[order[i]], first[order[i] + 1]
            budget -= 1 + end - begin
            for edge in range(begin, end):
                b = block[source[edge]]
                if stop[b] - start[b] > 1:
                    r = relation[edge]
                    if head[r] == NONE:
                        relations[listed] = r
                        listed += 1
                    link[edge], head[r] = head[r], edge

        for i in range(listed):
            r = relations[i]
            found, edge = 0, head[r]
            while edge != NONE:
                world = source[edge]
                if tally[world] == 0:
                    sources[found], counter_of[world] = world, counter[edge]
                    found += 1
                tally[world] += 1
                edge = link[edge]
            split(partition, sources, 0, found)

            # Split off those with two edges, three, and so on. Each turn uses up an edge of each.
            while counting and found:
                more = 0
                for j in range(found):
                    world = sources[j]
                    tally[world] -= 1
                    if tally[world]:
                        sources[more] = world
                        more += 1
                found = more
                split(partition, sources, 0, found)

            # Some of these worlds also have an edge into the rest of the splitter's region.
            mixed = 0
            for j in range(found):
                world = sources[j]
                if tally[world] < count[counter_of[world]]:
                    count[counter_of[world]] -= tally[world]
                    counter_of[world] = progress[COUNTERS]
                    count[progress[COUNTERS]] = tally[world]
                    progress[COUNTERS] += 1
                    sources[mixed] = world
                    mixed += 1
                tally[world] = 0
            if mixed:
                split(partition, sources, 0, mixed)
                edge = head[r]
                while edge != NONE:
                    counter[edge] = counter_of[source[edge]]
                    edge = link[edge]
            head[r] = NONE
    return True
