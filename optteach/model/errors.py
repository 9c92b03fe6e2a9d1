"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """The input or the question is at fault. The message is one line that names the place."""


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The refusal of a misspelt name, with the nearest ones that exist."""
    spellings = {str(other).casefold(): other for other in islice(known, 20_000)}
    near = get_close_matches(str(name).casefold()[:200], spellings, n=3, cutoff=0.5)
    if near:
        hint = "nearest: " + ", ".join(repr(spellings[other]) for other in near)
    else:
        hint = "known: " + ", ".join(map(repr, islice(spellings.values(), 16))) + (", ..." * (len(spellings) > 16))
    return InputError(f"no {kind} is named {name!r}; {hint}")
