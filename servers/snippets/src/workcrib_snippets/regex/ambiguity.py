"""Where a pattern can match one text in several ways, which is what makes backtracking slow.

The automaton has a state for each character of the pattern. Two ways from a state back to itself
mean exponential time, and two loops that can share out one text mean polynomial time (Weber and
Seidl, 1991). Assertions are ignored here, so these are only suspects, to be tried.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product

from workcrib_snippets.regex import charsets, tree
from workcrib_snippets.regex.stepping import TooSlowError
from workcrib_snippets.regex.tree import Node, Repeat

_MOST_STATES = 3_000
_MOST_MOVES = 2_000_000
_START, _SEARCH = 0, 1  # _SEARCH skips characters, as a search does before each new attempt

States = tuple[int, ...]
Fragment = tuple[Counter[int], Counter[int], int]  # ways to begin, to end, and to match nothing


@dataclass(frozen=True)
class Suspect:
    prefix: str
    pump: str
    loops: tuple[Repeat, ...]
    exponential: bool


def _times(ways: Counter[int], factor: int) -> Counter[int]:
    return Counter({state: min(n * factor, 2) for state, n in ways.items() if factor})


class Automaton:
    def __init__(self, root: Node) -> None:
        sets = [node.characters for node in tree.walk(root) if isinstance(node, tree.Chars)]
        self.alphabet = charsets.alphabet(sets)
        self.reads = [0, (1 << len(self.alphabet)) - 1]  # a bit for each letter of the alphabet
        self.follows = [Counter[int](), Counter[int]()]
        self.loops: list[tuple[Repeat, ...]] = [(), ()]  # those around each state, outermost first
        self.moves = 0
        first, _, _ = self._built(root, ())
        self._link(Counter([_START, _SEARCH]), first + Counter([_SEARCH]))

    def _link(self, last: Counter[int], first: Counter[int]) -> None:
        for state, ways in last.items():
            self.follows[state] += _times(first, ways)

    def _joined(self, head: Fragment, tail: Fragment) -> Fragment:
        self._link(head[1], tail[0])
        return (
            head[0] + _times(tail[0], head[2]),
            tail[1] + _times(head[1], tail[2]),
            min(head[2] * tail[2], 2),
        )

    def _built(self, node: Node, loops: tuple[Repeat, ...]) -> Fragment:
        nothing: Fragment = Counter(), Counter(), 1
        if isinstance(node, tree.Chars):
            if (state := len(self.reads)) > _MOST_STATES:
                raise TooSlowError
            held = (node.characters >> ord(letter) & 1 for letter in self.alphabet)
            self.reads.append(sum(bit << n for n, bit in enumerate(held)))
            self.follows.append(Counter())
            self.loops.append(loops)
            return Counter([state]), Counter([state]), 0
        if isinstance(node, Repeat):
            return self._repeated(node, loops)
        if isinstance(node, tree.Group) and node.kind in tree.LOOKAROUNDS:
            return self._built(node.body, ())[0], Counter(), 1  # a branch that leads nowhere
        inner = [self._built(child, loops) for child in tree.children(node)]
        if isinstance(node, tree.Choice | tree.Condition):
            return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1], a[2] + b[2]), inner)
        return reduce(self._joined, inner, nothing)

    def _repeated(self, node: Repeat, loops: tuple[Repeat, ...]) -> Fragment:
        least, most = tree.width(node.body)
        # A high count is as slow as no limit.
        loop = node.most > 16 if least == most else node.most > 7
        result: Fragment = Counter(), Counter(), 1
        if loop and (node.most > node.least or least < most):
            first, last, empty = self._built(node.body, (*loops, node))
            self._link(last, first)
            result = first, last, 1 if empty or not node.least else 0
            copies = node.least - 1 if least == most else 0
        else:
            for _ in range(node.most - node.least):
                first, last, _empty = self._joined(self._built(node.body, loops), result)
                result = first, last, 1
            copies = node.least
        for _ in range(min(copies, _MOST_STATES)):
            result = self._joined(self._built(node.body, loops), result)
        return result

    def _path(
        self, start: States, goal: States, moves: Callable[[States], Iterable[tuple[States, int]]]
    ) -> str | None:
        """The shortest text that leads from `start` to `goal`."""
        queue, seen = deque([(start, "")]), set()
        while queue:
            states, text = queue.popleft()
            for following, letters in moves(states):
                if following not in seen:
                    seen.add(following)
                    longer = text + self.alphabet[(letters & -letters).bit_length() - 1]
                    if following == goal:
                        return longer
                    queue.append((following, longer))
        return None

    def _together(self, states: States) -> Iterator[tuple[States, int]]:
        """The moves that all the states can make on one letter."""
        ways: list[tuple[States, int]] = [((), -1)]
        for state in states:
            self.moves += len(ways) * len(self.follows[state])
            if self.moves > _MOST_MOVES:
                raise TooSlowError
            ways = [
                ((*made, to), shared)
                for (made, letters), to in product(ways, self.follows[state])
                if (shared := letters & self.reads[to])
            ]
        return iter(ways)

    def _parting(self, states: States) -> Iterator[tuple[States, int]]:
        """The moves of a pair, with a third member that says whether they have ever parted."""
        one, other, parted = states
        for (a, b), letters in self._together((one, other)):
            if self.loops[a][:1] == self.loops[b][:1] == self.loops[one][:1]:
                yield (a, b, int(parted or a != b or self.follows[one][a] > 1)), letters

    def _reachable(self, state: int) -> set[int]:
        found, new = set[int](), {state}
        while new := {to for each in new for to in self.follows[each]} - found:
            found |= new
        return found

    def suspects(self) -> Iterator[Suspect]:
        """The exponential ones first. Raises TooSlowError where the pattern is too large."""
        looping = [state for state, loops in enumerate(self.loops) if loops]
        prefixes = {}
        for state in looping:
            if (prefix := self._path((_START,), (state,), self._together)) is not None:
                prefixes[state] = prefix
                if pump := self._path((state, state, 0), (state, state, 1), self._parting):
                    yield Suspect(prefix, pump, self.loops[state][:1], True)
        for one, prefix in [*prefixes.items(), (_SEARCH, "")]:
            for other in sorted(self._reachable(one) & set(prefixes)):
                if (
                    self.loops[one][-1:] != self.loops[other][-1:]
                    and self.reads[one] & self.reads[other]
                ):
                    pump = self._path((one, one, other), (one, other, other), self._together)
                    if pump:
                        yield Suspect(
                            prefix, pump, self.loops[one][-1:] + self.loops[other][-1:], False
                        )
