"""NEXUS matrices and aligned FASTA as grids: the names are column 0, and characters are numbered from 1.

These formats say themselves what a symbol means. DendroPy knows their alphabets, and reads NEXUS.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from optteach.formats.grid import Grid
from optteach.formats.text import check_file_cells, damaged
from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.labels import Either, states_of


class _Characters:
    """A text for DendroPy, which reads one character at a time, and can be stopped between lines."""

    def __init__(self, text: str) -> None:
        self._characters = chain.from_iterable(paced(text.splitlines(keepends=True)))

    def read(self, _size: int) -> str:
        return next(self._characters, "")


def read_nexus(text: str, gap_is_state: bool) -> Grid:
    """The one matrix of characters in a NEXUS file."""
    import dendropy

    bare = re.sub(r"\[[^][]*+]", " ", text)
    if unread := re.search(r"\bformat\s[^;]{0,1000}?\b(transpose|tokens|equate)\b|;\s*+(eliminate)\s", bare, re.I):
        raise InputError(f"the NEXUS word {(unread[1] or unread[2]).upper()} is not read: export the matrix without it")
    sizes = [re.search(rf"\b{word}\s*+=\s*+([0-9]{{1,18}})", bare, re.IGNORECASE) for word in ("ntax", "nchar")]
    check_file_cells(int(sizes[0][1]) * int(sizes[1][1]) if sizes[0] and sizes[1] else 0)
    text = re.sub(r"[{(]\w(?:\s*+,\s*+\w)++[)}]", lambda states: states[0].replace(",", ""), text)
    with damaged("a NEXUS matrix"):
        how = {"schema": "nexus", "preserve_underscores": True, "exclude_trees": True}
        try:
            matrices = dendropy.DataSet.get(file=_Characters(text + "\n"), **how).char_matrices
        except TypeError:  # how DendroPy fails on running out of text inside a matrix
            raise InputError("the matrix does not fit NTAX and NCHAR: look for a taxon twice, or a short row") from None
    if len(matrices) != 1:
        raise InputError(f"the file has {len(matrices)} matrices of characters, and must have one")
    matrix = matrices[0]
    names, rows = [taxon.label for taxon in matrix], [matrix[taxon].values() for taxon in matrix]
    if sizes[0] and len(names) != int(sizes[0][1]):
        raise InputError(f"NTAX is {sizes[0][1]}, but the matrix has {len(names)} different taxa")
    if sizes[1] and rows and len(rows[0]) != int(sizes[1][1]):
        raise InputError(f"NCHAR is {sizes[1][1]}, but {names[0]!r} has {len(rows[0])} characters")
    headings, state_names = _character_labels(text) if re.search("(?i)(char|state)labels", bare) else ({}, {})
    kind = f"NEXUS, {matrix.data_type}"
    if matrix.data_type == "continuous":
        return _grid(names, [list(map(str, row)) for row in paced(rows)], None, kind, headings)
    states = {state: str(state) for state in set(chain.from_iterable(paced(rows)))}
    labels = {symbol: _label(state, gap_is_state) for state, symbol in states.items()}
    grid = _grid(names, [list(map(states.__getitem__, row)) for row in paced(rows)], labels, kind, headings)
    listed = re.search(r'(?i)\bsymbols\s*+=\s*+"([^"]*+)"', bare)
    symbols = "".join(listed[1].upper().split()) if listed else "0123456789"
    named = state_names.items() if matrix.data_type == "standard" else ()
    return replace(
        grid, spellings={j: _spellings(labels, dict(zip(symbols, words, strict=False))) for j, words in named}
    )


def _character_labels(text: str) -> tuple[dict[int, str], dict[int, list[str]]]:
    """The names of characters and of their states, by the character's number. DendroPy skips these commands."""
    from dendropy.dataio.nexusprocessing import NexusTokenizer

    tokens = NexusTokenizer(_Characters(text + "\n"), preserve_unquoted_underscores=True)
    tokens.captured_delimiters = {*tokens.captured_delimiters, "/"}
    commands: list[list[list[list[str]]]] = [[[[]]]]  # cut at each semicolon, then comma, then slash
    for token in tokens:
        mark = "" if tokens.is_token_quoted else token
        if mark == ";":
            commands.append([[[]]])
        elif mark == ",":
            commands[-1].append([[]])
        elif mark == "/":
            commands[-1][-1].append([])
        else:
            commands[-1][-1][-1].append(token)
    headings: dict[int, str] = {}
    state_names = {}
    for entries in commands:
        command = entries[0][0].pop(0).upper() if entries[0][0] else ""
        if command == "CHARLABELS" and len(entries) == len(entries[0]) == 1:
            headings |= dict(enumerate(entries[0][0], 1))
        for words, *states in entries if command in ("CHARSTATELABELS", "STATELABELS") else ():
            if words and re.fullmatch("[0-9]{1,9}", words[0]):
                if command == "CHARSTATELABELS":
                    headings[int(words[0])] = " ".join(words[1:])
                if len(states) == (command == "CHARSTATELABELS"):  # a further slash would shift the names
                    state_names[int(words[0])] = states[0] if states else words[1:]
    return headings, state_names


def _spellings(labels: Mapping[str, Any], names: Mapping[str, str]) -> dict[Any, str]:
    """Each label by the names of its states, with the matrix's own symbol: `round (1)`. A `_` stands for no name."""
    words = {symbol: f"{name} ({symbol})" for symbol, name in names.items() if name.strip("_ ")}
    known = (label for label in labels.values() if label is not None)
    return {label: " or ".join(words.get(str(state), str(state)) for state in states_of(label)) for label in known}


def read_fasta(text: str, gap_is_state: bool) -> Grid:
    """Aligned sequences. They are of bases if those are half of the letters, and the rest their ambiguity codes."""
    import dendropy

    before, *records = re.split(r"(?m)^[ \t]*+>", re.sub(r"(?m)^;.*", "", text.replace("\r", "\n")))
    if before.strip() or not records:
        raise InputError("a FASTA file begins with a line of > and a name")
    check_file_cells(len(text) - text.count("\n") - sum(record.find("\n") for record in records))
    names = [record.partition("\n")[0].strip() for record in records]
    rows = ["".join(record.partition("\n")[2].split()).upper() for record in paced(records)]
    letters = "".join(rows)
    symbols, bases = set(letters), sum(map(letters.count, "ACGTUN"))
    is_protein = not symbols.isdisjoint("EFILPQZ*") or 2 * bases < len(letters) - sum(map(letters.count, "-?"))
    alphabet = (dendropy.PROTEIN_STATE_ALPHABET if is_protein else dendropy.DNA_STATE_ALPHABET).full_symbol_state_map
    labels = {}
    for symbol in sorted(symbols):
        if (state := alphabet.get("T" if symbol == "U" and not is_protein else symbol)) is None:
            name, row = next((name, row) for name, row in zip(names, rows, strict=True) if symbol in row)
            raise InputError(
                f"position {row.index(symbol) + 1} of {name!r} is {symbol!r}, which is no base or amino acid"
            )
        labels[symbol] = _label(state, gap_is_state)
    return _grid(names, rows, labels, "FASTA of amino acids" if is_protein else "FASTA of bases", {})


READERS: Mapping[str, Callable[[str, bool], Grid]] = {"nexus": read_nexus, "fasta": read_fasta}


def _label(state: Any, gap_is_state: bool) -> Any:
    """A state that could be anything, as `?`, `N` and `X` can, is unknown. So is a gap, unless it is to be a state."""
    if state.is_gap_state:
        return str(state) if gap_is_state else None
    symbols = [int(symbol) if symbol.isdecimal() else symbol for symbol in state.fundamental_symbols]
    is_anything = any(member.is_gap_state for member in state.fundamental_states) or str(state) in "?NX"
    return None if len(symbols) > 1 and is_anything else Either(*symbols, text=str(state))


def _grid(
    names: list[str],
    rows: Sequence[Sequence[str]],
    labels: Mapping[str, Any] | None,
    kind: str,
    headings: Mapping[int, str],
) -> Grid:
    lengths = [len(row) for row in rows]
    if not any(lengths):
        raise InputError("the file has no characters in it")
    for name, length in zip(names, lengths, strict=True):
        if length != lengths[0]:
            raise InputError(f"{name!r} has {length:,} characters, but {names[0]!r} has {lengths[0]:,}: align them")
    numbers = range(lengths[0] + 1)
    declared = dict.fromkeys(numbers[1:], labels) if labels else {}
    source = f"{kind}; examples are its characters, {'by their labels' if headings else 'numbered from 1'}"
    header = ["name", *(headings.get(j, "").strip("_ ") or str(j) for j in numbers[1:])]
    columns = list(paced(zip(header, *((name, *row) for name, row in zip(names, rows, strict=True)), strict=True)))
    return Grid(columns, range(len(names) + 1), numbers, "row", "character", declared=declared, source=source)
