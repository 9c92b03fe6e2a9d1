"""Formulas that are satisfiable if a measure is at most k, and the rule that refutes one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache
from itertools import combinations, permutations

from optteach.checker.problems import Listed
from optteach.checker.reading import Rejected, Tick, TooLarge, members, need

MAX_LITERALS = 3_000_000


class Formula:
    """Clauses of numbered variables, as in DIMACS. A variable gets its number when it is first named."""

    def __init__(self, tick: Tick) -> None:
        self.clauses: list[list[int]] = []
        self.numbers: dict[Hashable, int] = {}
        self.tick, self.literals = tick, 0

    def variable(self, *name: Hashable) -> int:
        return self.numbers.setdefault(name, len(self.numbers) + 1)

    def add(self, *clause: int) -> None:
        self.tick()
        self.literals += len(clause)
        need(self.literals <= MAX_LITERALS, f"the formula has more than {MAX_LITERALS:,} literals", TooLarge)
        self.clauses.append(list(clause))

    def at_most(self, k: int, variables: list[int]) -> None:
        """("count", v, c) says that more than c of the variables up to v are true."""
        for i, v in enumerate(variables):
            self.add(-v, self.variable("count", v, 0))
            for c in range(min(i, k + 1)):
                before = self.variable("count", variables[i - 1], c)
                self.add(-before, self.variable("count", v, c))
                self.add(-before, -v, self.variable("count", v, c + 1))
            self.add(-self.variable("count", v, k))


def no_clash_formula(problem: Listed, core: list[str], k: int) -> Formula:
    """Each hypothesis of a subclass has at most k allowed examples, and any two differ on one of theirs."""
    formula = Formula(problem.tick)
    has = {h: {x: formula.variable(h, x) for x in members(problem.allowed(h))} for h in core}
    for h in core:
        formula.at_most(k, list(has[h].values()))
    for pair in combinations(core, 2):
        formula.add(*(has[h][x] for x in members(problem.errors(*pair)) for h in pair if x in has[h]))
    return formula


def local_formula(problem: Listed, starts: list[str], k: int) -> Formula:
    """A strict order from each hypothesis, with itself first, under which every target is taught within k rounds."""
    formula, ordered = Formula(problem.tick), set()

    def prefers(h: str, a: str, b: str) -> int:
        return formula.variable("prefers", h, a, b) if a < b else -formula.variable("prefers", h, b, a)

    @cache
    def wins(target: str, h: str, shown: int, rounds: int) -> int:
        """A variable that is true only if some example leads on to a win, whichever hypothesis comes first then."""
        shows = {x: formula.variable(target, h, shown, rounds, x) for x in members(problem.allowed(target) & ~shown)}
        won = formula.variable(target, h, shown, rounds)
        formula.add(-won, *(shows.values() if rounds else ()))
        for x, show in shows.items() if rounds else ():
            after = shown | 1 << x
            alive = list(problem.consistent(target, after)) if problem.errors(target, h) & after else [h]
            if len(alive) > 1:
                ordered.add(h)
            for g in (g for g in alive if g != target):
                onward = [wins(target, g, after, rounds - 1)] if rounds > 1 else []
                formula.add(-show, *onward, *(prefers(h, other, g) for other in alive if other != g))
        return won

    for target in problem.names:
        for start in (h for h in starts if h != target):
            formula.add(wins(target, start, 0, k))
    for h in sorted(ordered):
        for a, b, c in permutations([g for g in problem.names if g != h], 3):
            if a < b and a < c:
                formula.add(-prefers(h, a, b), -prefers(h, b, c), -prefers(h, c, a))
    return formula


def refute(formula: Formula, lemmas: list[list[int]]) -> None:
    """Each lemma, and at last the empty clause, follows from the clauses before it by unit propagation (RUP)."""
    watchers: dict[int, list[list[int]]] = defaultdict(list)  # a clause is listed under its first two literals
    units: list[int] = []

    def conflicts(assumed: Iterable[int]) -> bool:
        true, queue = set(), [*units, *assumed]
        for literal in queue:
            if -literal in true:
                return True
            if literal not in true:
                true.add(literal)
                clauses, watchers[-literal] = watchers[-literal], []
                for clause in clauses:
                    if clause[0] == -literal:
                        clause[0], clause[1] = clause[1], clause[0]
                    if clause[0] not in true:
                        for i in range(2, len(clause)):
                            if -clause[i] not in true:
                                clause[1], clause[i] = clause[i], clause[1]
                                break
                        else:
                            queue.append(clause[0])  # all the others are false
                    watchers[clause[1]].append(clause)
        return False

    for number, clause in enumerate([*formula.clauses, *lemmas, []], -len(formula.clauses)):
        formula.tick()
        if number >= 0 and not conflicts(-literal for literal in clause):
            raise Rejected(f"clause {number} does not follow")
        if not clause:
            return
        need(0 not in clause, "0 is no literal")
        if len(clause := list(dict.fromkeys(clause))) == 1:
            units += clause
        else:
            watchers[clause[0]].append(clause)
            watchers[clause[1]].append(clause)
