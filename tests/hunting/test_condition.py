import pickle
from fractions import Fraction
from random import Random

import pytest

import optteach as ot
from optteach.hunting.condition import Condition
from optteach.hunting.judges import NAMES

VALUES = {"vcd": 3, "rtd": 5, "td": 5, "td-min": 4, "td-mean": Fraction(9, 2), "non-adaptive": 2, "adaptive": 1}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("rtd / vcd > 5/3", False),
        ("rtd / vcd >= 5/3", True),
        ("0.1 + 0.2 == 0.3", True),
        ("td-mean == 4.5 and td_min == 4 and td-vcd == 2", True),
        ("non-adaptive - adaptive == 1", True),
        ("vcd < rtd <= td < 5", False),
        ("not vcd == 3 or\n 2 ** vcd // 3 % 5 == abs(-2)", True),
        ("max(vcd, rtd, 1) - min(td, 2) == +3", True),
        ("vcd == 2 and nctd > 1", False),
        ("vcd == 3 or nctd > 1", True),
        ("vcd == 3 and nctd > 1", None),
        ("not vcd > 1", False),
        ("not nctd > 1", None),
        ("rtd / (vcd - 3) > 1", None),
        ("not rtd / (vcd - 3) > 1", None),
    ],
)
def test_verdicts(text, verdict):
    assert pickle.loads(pickle.dumps(Condition(text, NAMES))).verdict(VALUES) is verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rdt > vcd", "nearest: .*'rtd'"),
        ("pbtd-given > 1", "no measure for a hunt is named"),
        ("rtd = vcd", "cannot read .* at character 5"),
        ("rtd >", "cannot read"),
        ("", "cannot read"),
        ("rtd", "'rtd' in the condition is not a comparison"),
        ("rtd > 1 and vcd", "'vcd' in the condition is not a comparison"),
        ("(rtd > 1) + 1 > 1", "not a number"),
        ("rtd ≥ vcd", "'≥' at character 5"),
        ("rtd > vcd # or td > 1", "'#' at character 11"),
        ("rtd > 2 ^ vcd", "'\\^' at character 9"),
        ("print(1) > 0", "not a number"),
        ("rtd.real > 0", "not a number"),
        ("rtd is vcd", "not a comparison"),
        ("rtd > True", "not a number"),
        ("rtd > 1e99999", "digits"),
        ("rtd > 9**9**9**9", "power past the limit"),
        ("rtd > 2**0.5", "whole one"),
        ("-" * 900 + "1 > 0", "nested"),
        ("(" * 400 + "1" + ")" * 400, "cannot read"),
        ("1 < " * 300, "1,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, message):
    with pytest.raises(ot.InputError, match=message):
        Condition(text, NAMES).verdict(VALUES)


def test_any_text_gives_a_refusal_or_a_verdict_that_more_values_do_not_change():
    rng, read = Random(0), 0
    words = ["rtd", "vcd", "td-min", "0", "2", "1.5"] * 2 + ["(", "min(", "not", "\0", "1j"]
    links = ["+", "-", "/", "**", "%", "<", "==", ">=", "and", "or"] * 2 + [")", ",", "if", ""]
    for _ in range(4000):
        text = " ".join(rng.choice(links if i % 2 else words) for i in range(rng.choice([3, 5, 7])))
        try:
            condition = Condition(text, NAMES)
            early, late = condition.verdict({"vcd": 3}), condition.verdict(VALUES)
        except ot.InputError as error:
            assert "\n" not in str(error)
        else:
            read += 1
            assert early in (None, late)
    assert read > 200
