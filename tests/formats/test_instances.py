"""Instance JSON, set covers, costs and the files that we write."""

import csv
import json
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random

import pytest

import optteach as ot
from optteach.formats.csv_output import write_csv
from optteach.formats.files import with_costs
from optteach.formats.instance_json import FORMAT, from_dict, to_dict
from optteach.formats.output import whole_file

INSTANCES = Path(__file__).parents[2] / "instances"
RELEASED = Path(__file__).parent / "released"
SMALL = {"format": FORMAT, "examples": ["a", "b"], "hypotheses": {"p": [0, 0], "q": [0, 1], "r": [1, 1]}}


@pytest.fixture
def file(tmp_path):
    def write(content, name="instance.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return write


def moves(instance):
    shown = [(), *((example,) for example in instance.cls.examples)]
    return [[str(g) for g in instance.favourites(h, xs)] for h in instance.cls.listed().hypotheses for xs in shown]


@pytest.mark.parametrize(
    "instance",
    [
        ot.load("threshold:5"),
        ot.load("two-rec:2x3"),
        ot.load("two-rec:2x3").replace(preference="hamming"),
        ot.load("two-rec:2x3").replace(preference=None),
        ot.load(INSTANCES / "tiny_gap.json"),
        ot.load(INSTANCES / "simplest_first.json"),
        ot.Instance([[0, 1], [0, 1], [1, 1], [1, 0]], lambda h, g: (max(g, 1) + max(h, 1)) % 3, [0, 2], 3),
        ot.Instance([["red", 1.5], ["blue", 1.5], [(1, 2), float("inf")], ["1", 1], [1, 1]], target=0),
    ],
)
def test_a_saved_instance_is_the_same_game(tmp_path, instance):
    ot.save(instance, tmp_path / "saved.json")
    loaded = ot.load(tmp_path / "saved.json")
    assert moves(loaded) == moves(instance)
    assert (loaded.starts, loaded.hide_start) == (tuple(map(str, instance.starts)), instance.hide_start)
    assert to_dict(loaded) == to_dict(instance)


@pytest.mark.parametrize("name", ["two_rec", "threshold", "local", "global"])
def test_a_file_of_release_0_1_opens_whole_and_is_saved_as_it_was(tmp_path, name):
    ot.save(ot.load(RELEASED / f"{name}.json"), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (RELEASED / f"{name}.json").read_text()


def test_the_files_of_release_0_1_give_its_answers():
    assert ot.teaching_set(ot.load(RELEASED / "global.json")).value == Fraction(21, 10)
    assert ot.gap(ot.load(RELEASED / "local.json")).non_adaptive.value == 3


@pytest.mark.parametrize(
    "instance",
    [
        ot.Instance(SMALL["hypotheses"], target="r", allowed="positive"),
        ot.Instance(SMALL["hypotheses"], target="p", allowed=[1]),
        ot.Instance(SMALL["hypotheses"], target="p", allowed=[]),
        ot.Instance(SMALL["hypotheses"], target="q", accept="r"),
        ot.Instance(ot.HypothesisClass(SMALL["hypotheses"], groups=[1, "1", "1"]), target="q"),
        ot.Instance(ot.HypothesisClass(SMALL["hypotheses"], groups=["alba", "Alba", "Alba"]), target="q"),
        ot.Instance([[ot.Either("a", 1.5), ot.Either((1,), (2,))], [1.5, (3,)], ["b", (1,)]], target=0),
        ot.load("threshold:4").replace(allowed=[2, 3]),
        ot.load("lattice:4"),
    ],
)
def test_what_release_0_1_would_misread_has_a_new_version(tmp_path, instance):
    ot.save(instance, tmp_path / "saved.json")
    loaded = ot.load(tmp_path / "saved.json")
    assert to_dict(loaded) == to_dict(instance) and to_dict(loaded)["format"] == "optteach-instance/2"
    assert (loaded.allowed_mask(), loaded.given_accept) == (instance.allowed_mask(), instance.given_accept)
    assert ot.teaching_set(loaded).value == ot.teaching_set(instance).value


def test_a_preference_that_sees_the_version_space_is_saved_for_its_target(tmp_path):
    rng = Random(0)
    for _ in range(20):
        rows = {f"h{i}": [rng.randrange(3) for _ in range(3)] for i in range(6)}
        cls, salt = ot.HypothesisClass(rows), rng.random()

        def sigma(h, g, space, cls=cls, salt=salt):
            return Random(f"{salt}{cls.resolve(h)}{cls.resolve(g)}{sorted(space)}").randrange(3)

        instance = ot.Instance(cls, sigma, target="h0")
        ot.save(instance, tmp_path / "saved.json")
        loaded = ot.load(tmp_path / "saved.json")
        for h, shown in product(instance.cls.hypotheses, range(8)):
            assert loaded.game.favourites(h, shown) == instance.game.favourites(h, shown)
        assert to_dict(loaded) == to_dict(instance)
    assert ot.adaptive_policy(loaded).value == ot.adaptive_policy(instance).value
    with pytest.raises(ot.InputError, match="for the target 'h0', not 'h1'"):
        ot.adaptive_policy(loaded, "h1")
    with pytest.raises(ot.InputError, match="saved for one target"):
        to_dict(instance.replace(target=None))
    with pytest.raises(ot.InputError, match="past the limit"):
        to_dict(ot.load("powerset:12").replace(preference=lambda h, g, space: 0, target="0" * 12))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.pop("target"), 'has a "target"'),
        (lambda table: table["spaces"].pop(), "lacks the learner's favourites"),
        (lambda table: table["spaces"].append(table["spaces"][0]), "twice"),
        (lambda table: table["spaces"][0]["from"].pop("q"), "from 'q' too"),
        (lambda table: table["spaces"][-1]["from"].update(q=["r"]), "one or more of its members"),
        (lambda table: table["spaces"][0]["from"].update(q="p"), 'has a "target"'),
    ],
)
def test_faults_in_saved_favourites(change, message):
    data = to_dict(ot.Instance(SMALL["hypotheses"], lambda h, g, space: g == "p", target="p"))
    change(data["favourites"])
    with pytest.raises(ot.InputError, match=message):
        ot.adaptive_policy(from_dict(data))


def test_costs_unknown_cells_and_names_that_print_alike_are_saved():
    cls = ot.HypothesisClass([[0, None], [1, 1]], [1, "1"], missing="unknown")
    loaded = from_dict(json.loads(json.dumps(to_dict(ot.Instance(cls, target="1", costs=[0.1, Fraction(1, 3)])))))
    assert (loaded.cls.names, loaded.target) == (("1", "1 (2)"), "1 (2)")
    assert loaded.cls.has_unknown and loaded.costs == (Fraction(1, 10), Fraction(1, 3))


def test_decimals_in_a_file_are_exact(file):
    text = json.dumps(SMALL)[:-1] + ', "preference": [0.1, 0.10000000000000000001, 0.1], "costs": [0.1, 1e-30]}'
    instance = ot.load(file(text))
    assert instance.preference.order.tolist() == [0, 1, 0]
    assert instance.costs == (Fraction(1, 10), Fraction(1, 10**30))


def test_one_name_on_two_rows_keeps_both(file):
    assert ot.load(file(json.dumps(SMALL).replace('"q"', '"p"'))).cls.names == ("p", "p (2)", "r")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "optteach-instance/3"}, "this version reads"),
        ({"prefrence": [1, 2, 3]}, "nearest: 'preference'"),
        ({"hypotheses": {"p": [0, 0], "q": [0]}}, "'q' needs a list of 2 labels"),
        ({"hypotheses": {"p": [0, 0], "q": [0, None]}}, "'q' on 'b' is missing.*--missing"),
        ({"hypotheses": {"p": [0, 0], "q": ["0", 0]}}, "'a' has the label 0 both with quotes and without"),
        ({"preference": [1, float("nan"), 2]}, "preference is nan for 'q'"),
        ({"preference": [[0, 1, 2], [0, 1, 2], [0, float("nan"), 2]]}, "from 'r' is nan for 'q'"),
        ({"preference": ["9", "10", "11"]}, "'9' where a number should be"),
        ({"preference": [1, 2]}, "2 values for 3"),
        ({"costs": [1, -2]}, "cost of 'b' is negative"),
        ({"target": "rr"}, "nearest: 'r'"),
        ({"start": []}, "empty"),
        ({"hide_start": "no"}, "not true or false"),
        ({"family": "warmuth"}, "in place of"),
        ({"allowed": {"a": 1}}, "or a list of examples"),
        ({"allowed": ["c"]}, "no example is named 'c'"),
        ({"accept": ["rr"]}, "nearest: 'r'"),
        ({"groups": ["alba", "Alba", "cana"]}, "'Alba' beside 'alba'"),
        ({"groups": {"p": 1, "q": 1, "rr": 2}}, "nearest: 'r'"),
        ({"groups": ["x", "y"]}, "2 groups for 3"),
        ({"hypotheses": {"p": [0, 0], "q": [0, []]}}, "'q' on 'b' is not"),
    ],
)
def test_faults_in_an_instance_are_named(file, change, message):
    with pytest.raises(ot.InputError, match=r"instance\.json: .*" + message):
        ot.load(file(SMALL | change))


def test_a_key_twice_and_broken_json(file):
    with pytest.raises(ot.InputError, match="'target' stands twice"):
        ot.load(file(json.dumps(SMALL)[:-1] + ', "target": "p", "target": "q"}'))
    with pytest.raises(ot.InputError, match="line 2, column 1"):
        ot.load(file('{"format":\n}'))
    assert ot.load(file(SMALL | {"description": '"[{' * 100})).cls.size == 3


@pytest.mark.parametrize(
    ("format", "text", "optimum"),
    [
        ("orlib", " 3 3\n 5 2\n 2 2 1 2 \n2 1\n3 1 3\n\n", 4),
        ("steiner", "4 2\n 1 2 3\n4 3 2\n", 1),
        ("pace", "c three edges\np hs 4 3\n1 2\nc and\n3\n2 4\n", 2),
        ("pace", "c a path, and a vertex apart\np ds 5 3\n1 2\n2 3\n3 4\n", 3),
    ],
)
def test_set_covers(file, format, text, optimum):
    instance = ot.load(file(text, "cover.txt"), format=format)
    assert not instance.cls.row(instance.target).any()
    assert ot.teaching_set(instance).value == optimum


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("orlib", "2 2\n1 1\n1 1\n", "ends before the end of element 2 of 2"),
        ("orlib", "1 2\n1 1\n1 1\n1 2\n", "line 4 goes on"),
        ("orlib", "1 2\n1 1\n1 3\n", "line 3 names 3"),
        ("orlib", "1 2\n1 -1\n1 1\n", "cost on line 2 is negative"),
        ("orlib", "2 2\n1 1\n1 1\n0\n", "element 2 is in no set"),
        ("steiner", "3 2\n1 2 3\n", "counts 2 lines to cover, but 1 follow"),
        ("steiner", "3 1\n1 2\n", "line 2 has 2 numbers, not 3"),
        ("pace", "p hs 3 1\n0 1\n", "line 2 names 0"),
        ("pace", "p hs 3 1\n1\n2\n", "line 3 goes on"),
        ("pace", "p td 3 1\n1 2\n", "line 1 must read"),
        ("pace", "p ds 3 1\n1 2 3\n", "line 2 has 3 numbers, not 2"),
    ],
)
def test_counts_that_disagree_with_the_body(file, format, text, message):
    with pytest.raises(ot.InputError, match=message):
        ot.load(file(text, "cover.txt"), format=format)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("a,0.1\nb,2\n", "c.csv"),
        ("example,cost\nb,2\na,0.1\n", "c.csv"),
        ("Prices\n\ntest;cost 2024\r\nb;2\r\na;0,1\r\n", "c.csv"),
        ("b,a\n2,0.1\n", "c.csv"),
        ("cost,test\n2,b\n0.1,a\n", "c.csv"),
        ("no,test,minutes,Cost\n1,b,5,2\n2,a,7,0.1\n", "c.csv"),
        ("0.1\n2\n", "c.txt"),
        ("cost\n1/10\n2\n", "c.txt"),
        ("0.1 2\n", "c.txt"),
        ("[0.1, 2]", "c.json"),
        ('{"b": 2, "a": 0.1}', "c.json"),
    ],
)
def test_cost_files(file, text, name):
    assert with_costs(from_dict(SMALL), file(text, name)).costs == (Fraction(1, 10), 2)


def test_costs_for_examples_that_are_numbers(file):
    assert with_costs(ot.load("threshold:3"), file("3,1\n1,5\n2,7\n", "c.csv")).costs == (5, 7, 1)
    assert with_costs(ot.load("threshold:2"), file("1,2\n2,5\n", "c.csv")).costs == (2, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,-1\n", "line 2 is negative"),
        ("a,1\nb,\n", "line 2"),
        ("a,x\nb,1\n", "line 1"),
        ("test,minutes,price\na,5,1\nb,7,2\n", "head the column of costs with 'cost'"),
        ("a,1\n", "'b' has no cost"),
        ("a,1\nb,1\na,2\n", "'a' has two costs"),
        ("a,1\nbb,1\n", "nearest: 'b'"),
        ("1\n2\n3\n", "3 costs for 2"),
    ],
)
def test_faults_in_a_cost_file(file, text, message):
    with pytest.raises(ot.InputError, match=message):
        with_costs(from_dict(SMALL), file(text, "c.csv"))


def test_csv_keeps_names_from_running_as_formulas(tmp_path):
    write_csv(tmp_path / "out.csv", [["=1+1", "+a", "-b", "@c", "\t=d", " =e", "f,g", -1, Fraction(1, 2), None]])
    with open(tmp_path / "out.csv", newline="") as saved:
        assert list(csv.reader(saved)) == [["'=1+1", "'+a", "'-b", "'@c", "'\t=d", "' =e", "f,g", "-1", "0.5", ""]]


def test_a_file_is_written_whole_or_not_at_all(file, tmp_path):
    path = file("old", "out.txt")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), whole_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    with whole_file(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


def test_save_refuses_what_load_would_not_read_back(tmp_path):
    class Stubborn(ot.Learner):
        def favourites(self, game, current, shown):
            return [game.target]

    with pytest.raises(ot.InputError, match=r"must end in \.json"):
        ot.save(ot.load("warmuth"), tmp_path / "class.csv")
    with pytest.raises(ot.InputError, match="Learner that is code"):
        ot.save(ot.load("warmuth").replace(preference=Stubborn()), tmp_path / "class.json")
    assert not list(tmp_path.iterdir())
