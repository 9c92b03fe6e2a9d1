"""Whether the first row of a table is a header. Each column votes, and a split or silent vote is no answer."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from math import prod
from string import ascii_lowercase
from typing import Literal

from optteach.formats.cells import all_numbers, all_values, is_missing, is_value, is_yes_or_no, known, number

NAME_HEADINGS = frozenset({"name", "names", "hypothesis", "hypotheses", "concept"})
"""A column with one of these headings holds the names, whatever is in it."""
LIKELY_NAME_HEADINGS = frozenset({"h", "id", "animal", "character", "item", "object", "person", "species", "taxon"})
ROW_NUMBER_HEADINGS = frozenset({"id", "#", "index", "no", "no.", "nr", "number", "row"})
REMARK_HEADINGS = frozenset({"comment", "comments", "description", "note", "notes", "remark", "remarks"})
LABEL_HEADINGS = frozenset({"color", "colour", "shape", "size"})
_COMMON_HEADINGS = (LIKELY_NAME_HEADINGS - {"h"}) | LABEL_HEADINGS | {"category", "class", "label", "type"}

SAMPLE = 1000
CHANCE = 0.01
"""A row of new words is a header if a hypothesis would have so many with less than this probability."""

Vote = Literal["heading", "label", "new number", "new word", "none"]


def has_header(columns: Sequence[Sequence[str]]) -> bool | None:
    """True or False where the cells settle it, and None where they do not."""
    columns = [column[:SAMPLE] for column in columns if any(column)]
    firsts = [column[0] for column in columns]
    bodies = [Counter(column[1:]) for column in columns]
    if len(set(firsts)) == len(firsts) > 1 and not any(map(is_value, firsts)):  # a header may come again further down
        copies = sum(list(row) == firsts for row in zip(*columns, strict=True)) - 1
        bodies = [body - Counter({first: copies}) or body for first, body in zip(firsts, bodies, strict=True)]
    new = {first.casefold() for first, body in zip(firsts, bodies, strict=True) if first not in body}
    if new & NAME_HEADINGS:
        return True
    if len(columns[0]) == 1:
        return False if all(is_value(first) or is_missing(first) for first in firsts[1:] or firsts) else None
    if _blank_corner(firsts, bodies[0]):
        return True
    plain = [all_values(known(body)) for body in bodies]
    values = set().union(*compress(bodies, plain))
    spelt = not all_numbers(values - {""}) and any(cell and number(cell) is None for cell in values)
    ballots = [_vote(first, body, values, spelt) for first, body in zip(firsts, bodies, strict=True)]
    votes = Counter(ballots)
    if votes["heading"]:
        return True if votes["heading"] >= 3 * votes["label"] else None
    if _counts_up(firsts) or _counts_up(firsts[1:]):
        return None
    # Good and Turing's estimate of the chance that a column's next word is a new one.
    chances = [
        (sum(n == 1 for n in body.values()) + 1) / (body.total() + 1)
        for body, vote in zip(bodies, ballots, strict=True)
        if vote == "new word"
    ]
    if votes["label"]:
        against = votes["new number"] + sum(chance < 0.5 for chance in chances)
        # A heading may also be a label of its column, as in `x,y` above marks or `1,2` above bits.
        strangers = votes["new number"] + sum(v == "none" and bool(f) for f, v in zip(firsts, ballots, strict=True))
        doubt = new & _COMMON_HEADINGS or (len(set(firsts)) == len(firsts) and strangers >= votes["label"])
        return False if votes["label"] >= against and not doubt else None
    unlikely = prod(chances) < CHANCE and sum(chance < 0.5 for chance in chances) > 1
    return True if unlikely or new & _COMMON_HEADINGS else None


def _vote(first: str, body: Counter[str], values: set[str], spelt: bool) -> Vote:
    """What a column says of its first cell. `values` are those of columns without text; `spelt`: not all digits."""
    if first in body or (is_missing(first) and first):
        return "label"
    if not first:
        return "none"
    below = known(body)
    if not all_values(below):
        return "label" if is_value(first) and any(map(is_value, below)) and first in values else "new word"
    if not is_value(first):
        return "heading"
    if number(first) is None and first not in values and (len(first) == 1 or not spelt):  # x, y and no may be either
        return "none" if is_yes_or_no(first) or "" in body else "heading"
    return "label" if is_yes_or_no(first) or not all(map(is_yes_or_no, below)) else "new number"


def _blank_corner(firsts: Sequence[str], below: Counter[str]) -> bool:
    """Whether the first row is a blank above distinct names, then headings, as pandas and R write it."""
    if firsts[0] or not all(firsts[1:]) or "" in below or len(below) < below.total():
        return False
    return len(below) > 2 or not all(map(is_value, firsts[1:])) or not any(map(is_value, below))


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether these could be the numbers or the letters of the columns, or years."""
    if len(cells) > 2 and [cell.lower() for cell in cells[:26]] == list(ascii_lowercase[: len(cells)]):
        return True
    start = number(cells[0]) if cells else None
    if start is None or len(cells) < (2 if start > 1000 else 3):
        return False
    return all(number(cell) == start + j for j, cell in enumerate(cells))
