"""Proofs for every size, and instances from rules beside the plain way to list them."""

import json
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tools import ROOT, command, duration, table, timed

import optteach as ot
from optteach.rules.source import load_family
from optteach.theorems.two_rec import TwoRec

_WRONG = "class FirstHour(Shop):\n    def middle(self, h):\n        return h[0]\n"


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Proofs for every size"
    yield ""
    yield "`optteach prove` as a whole process, and `ot.prove` once its modules are loaded. The shop is the manual's."
    with TemporaryDirectory() as folder:
        file = Path(folder, "shop.py")
        page = (ROOT / "docs" / "proving.md").read_text("utf-8")
        file.write_text(re.findall(r"^```python.*?\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[0] + _WRONG, "utf-8")
        ot.prove("two-rec")
        specs = {"2-Rec": "two-rec", "The shop": f"{file}:Shop", "The shop, with a wrong policy": f"{file}:FirstHour"}
        yield from table(["Family", "Status", "Obligations", "Command", "Python"], map(_proof, specs.items()))
        shop = load_family(f"{file}:Shop")
    yield "One size of a family, with σ from its start: by `Rules.instance`, and by calling the same rules in loops."
    cases = [(TwoRec, (3, 3)), (shop, (20,))] if quick else [(TwoRec, (4, 4)), (TwoRec, (6, 6)), (shop, (200,))]
    yield from table(["Family", "Hypotheses", "optteach", "Loops", "Ratio"], (_listing(*case) for case in cases))


def _proof(case: tuple[str, str]) -> list[object]:
    name, spec = case
    finished = command("prove", spec, "--json", statuses=(0, 1))
    theorem = json.loads(finished.output)
    seconds = finished.seconds, timed(ot.prove, spec)[1]
    return [name, theorem["status"], len(theorem["obligations"]), *map(duration, seconds)]


def _listing(family: type[ot.Rules], sizes: tuple[int, ...]) -> list[object]:
    (instance, ours), seconds = timed(lambda: _with_favourites(family.instance(*sizes)))
    (_, theirs), plain = timed(lambda: _with_favourites(_by_loops(family, sizes)))
    assert len(ours) == len(theirs)
    return [
        f"`{instance.name}`",
        f"{instance.cls.size:,}",
        duration(seconds),
        duration(plain),
        f"{plain / seconds:.1f}",
    ]


def _with_favourites(instance: ot.Instance) -> tuple[ot.Instance, list[Any]]:
    return instance, instance.favourites(instance.start, instance.errors(instance.start)[:1])


def _by_loops(family: type[ot.Rules], sizes: tuple[int, ...]) -> ot.Instance:
    def points(ranges: Any) -> Any:
        bare = isinstance(ranges[0], int)
        return range(ranges[0], ranges[1] + 1) if bare else product(*(range(a, b + 1) for a, b in ranges))

    rules = family()
    vars(rules).update(zip(family.sizes, sizes, strict=True))
    hypotheses = filter(rules.is_hypothesis, points(rules.hypotheses()))
    cls = ot.HypothesisClass.from_function(hypotheses, points(rules.examples()), rules.label)
    return ot.Instance(cls, rules.sigma, rules.start(), rules.target())
