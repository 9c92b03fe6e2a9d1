"""Terms as SMT-LIB. This text is all that the solver sees, so a written file is exactly what was proved."""

from collections import Counter
from collections.abc import Iterable, Sequence

from optteach.rules.terms import Definition, Term, parts_of

_QUANTIFIERS = ("forall", "exists")


def script(conditions: Sequence[Term], comments: Iterable[str] = ()) -> str:
    """A file that is satisfiable exactly when all the conditions can be met."""
    lines = [f"; {line}" for comment in comments for line in comment.splitlines()]
    lines += ["(set-info :smt-lib-version 2.6)", "(set-logic ALL)"]  # strictly read, LIA has no `div`
    lines += [f"(declare-const {name} Int)" for name in sorted(free_variables(conditions))]
    definitions = _definitions(conditions, {})
    assert len({definition.name for definition in definitions}) == len(definitions)
    for definition in definitions:
        parameters = _declared(parameter.data for parameter in definition.parameters)
        sort = "Bool" if definition.body.is_truth else "Int"
        lines.append(f"(define-fun {definition.name} {parameters} {sort}\n  {_shared(definition.body)})")
    lines += [f"(assert {_shared(condition)})" for condition in conditions]
    return "\n".join([*lines, "(check-sat)", ""])


def free_variables(terms: Sequence[Term]) -> set[str]:
    """The names of the variables that no quantifier or definition binds."""
    free: dict[Term, set[str]] = {}
    in_body: dict[Definition, set[str]] = {}
    for term in parts_of(terms):
        names = set[str]().union(*(free[part] for part in term.parts))
        if term.op == "variable":
            names = {term.data}
        elif term.op in _QUANTIFIERS:
            names -= set(term.data)
        elif term.op == "call":
            if term.data not in in_body:
                in_body[term.data] = free_variables([term.data.body]) - {p.data for p in term.data.parameters}
            names |= in_body[term.data]
        free[term] = names
    return set[str]().union(*(free[term] for term in terms))


def _definitions(terms: Sequence[Term], found: dict[Definition, None]) -> dict[Definition, None]:
    """Each after those that it calls."""
    for term in parts_of(terms):
        if term.op == "call" and term.data not in found:
            _definitions([term.data.body], found)[term.data] = None
    return found


def _shared(root: Term) -> str:
    """A term, with `let` for each part that it uses twice. Nothing is shared across a quantifier."""
    parts = parts_of([root], opens=lambda term: term.op not in _QUANTIFIERS)
    uses = Counter(inner for term in parts if term.op not in _QUANTIFIERS for inner in term.parts)
    text: dict[Term, str] = {}
    bindings: list[str] = []
    for term in parts:
        if term.op in _QUANTIFIERS:
            text[term] = f"({term.op} {_declared(term.data)} {_shared(term.parts[0])})"
        else:
            text[term] = _applied(term, [text[inner] for inner in term.parts])
        if uses[term] > 1 and len(text[term]) > 24:
            name = f"t.{len(bindings)}"
            bindings.append(f"(let (({name} {text[term]}))\n  ")
            text[term] = name
    return "".join(bindings) + text[root] + ")" * len(bindings)


def _applied(term: Term, parts: list[str]) -> str:
    match term.op:
        case "variable":
            return str(term.data)
        case "number":
            return _number(term.data)
        case "truth":
            return "true" if term.data else "false"
        case "div":
            return f"(div {parts[0]} {term.data})"
        case "call":
            return f"({term.data.name} {' '.join(parts)})"
        case "sum":
            summands = [p if f == 1 else f"(* {_number(f)} {p})" for f, p in zip(term.data[1:], parts, strict=True)]
            summands += [_number(term.data[0])] * bool(term.data[0])
            return f"(+ {' '.join(summands)})" if len(summands) > 1 else summands[0]
    return f"({term.op} {' '.join(parts)})"


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _declared(names: Iterable[str]) -> str:
    return "(" + " ".join(f"({name} Int)" for name in names) + ")"
