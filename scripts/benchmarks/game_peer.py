"""The yardstick for the game search: plain memoised iterative deepening on a listed 2-Rec class."""

from functools import cache

import numpy as np

from optteach.families.two_rec import TwoRec


def _bits(flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class PlainSearch:
    """A state is a hypothesis and the version space, a Python integer. σ comes from numpy, a row at a time."""

    def __init__(self, grid: TwoRec) -> None:
        self.grid, self.table = grid, grid.listed()
        parts = [grid.rectangles(h) for h in self.table.hypotheses]
        self.counts = np.array([len(own) for own in parts])
        self.edges = np.array([(own[0], own[-1]) for own in parts], np.int8)
        self.singles = np.flatnonzero(self.counts == 1)
        self.tiers = cache(self._tiers)

    def _tiers(self, h: int) -> list[int]:
        edges, names = self.edges, self.table.hypotheses
        moved = np.minimum((edges != edges[h]).sum(axis=(1, 2)), (edges != edges[h, ::-1]).sum(axis=(1, 2)))
        sigma = np.where(self.counts == self.counts[h], 2 * moved, 99)
        if self.counts[h] == 2:  # a shortcut is one of the two rectangles, or their bounding box
            box = np.concatenate([edges[h].min(axis=0)[:2], edges[h].max(axis=0)[2:]])
            for rectangle in (*edges[h], box):
                g = self.table.index(self.grid.name([rectangle.tolist()]))
                sigma[g] = 1 if self.grid.sigma(names[h], names[g]) == 1 else 99
        return [_bits(sigma == value) for value in np.unique(sigma)]

    def solve(self, start: str, target: str) -> int:
        """The adaptive worst case."""
        goal = self.table.index(target)
        agree = [_bits(column == column[goal]) for column in self.table.codes.T]

        @cache
        def wins(h: int, alive: int, rounds: int) -> bool:
            if h == goal or not rounds:
                return h == goal
            # Examples that contradict the learner come first.
            for keeps in sorted(agree, key=lambda keeps: keeps >> h & 1):
                left = alive & keeps
                if left == alive:
                    continue
                replies = next(tier & left for tier in self.tiers(h) if tier & left)
                while replies and wins(g := replies.bit_length() - 1, left, rounds - 1):
                    replies ^= 1 << g
                if not replies:
                    return True
            return False

        rounds = 0
        while not wins(self.table.index(start), (1 << self.table.size) - 1, rounds):
            rounds += 1
        return rounds
