"""The tables of taxonomists, geneticists and testers are read rightly, or refused with the cause and the way out."""

import json
import re
import shlex
from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner
from tables import apart, words

import optteach as ot
from optteach.cli import main
from optteach.formats.table import RULES

CASES = Path(__file__).parent / "cases"


def column(*cells):
    return "name,k\n" + "".join(f'r{i},"{cell}"\n' for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("teach either_state.csv --target alba", "'red/brown', which overlaps .*--either.*--keep"),
        ("teach either_state.csv --target alba --either", 3),
        ("teach either_state.csv --target alba --keep cap", 1),
        ("teach ranges.csv --target alba", "'4-6', which overlaps '5'.*--either.*--keep"),
        ("teach ranges.csv --target alba --either", 3),
        ("teach no_call.csv --target v1", "line 2, column 2 .*'-1'.*--unknown=-1"),
        ("teach no_call.csv --target v1 --unknown=-1", 2),
        ("teach blank_no_call.csv --target v1 --missing unknown", 2),
        ("teach groups.csv --names species --target alba", "'alba' is on 3 rows.*--group"),
        ("teach groups.csv --names species --target 'alba (1)'", 4),
        ("panel groups.csv --names species --target alba", "'alba' is on 3 rows.*--group"),
        ("panel groups.csv --group species --target alba", 2),
        ("teach groups.csv --target 1", "'species'.* looks like the answer.*--group"),
        ("teach groups.csv --target 1 --group species", 2),
        ("teach groups.csv --target alba --group species", "is a group.*panel"),
        ("teach groups.csv --target 1 --ignore species", 4),
        ("teach plain_header.csv --target alpha", "'V'.*--unknown=V"),
        ("teach plain_header.csv --target alpha --unknown V", 2),
        ("teach small.fasta --target s1", 2),
        ("teach path.gr", 2),
        ("panel long.csv --long test,mutant", 2),
        ("panel key.csv --require hairry", "nearest: 'hairy'"),
    ],
)
def test_cases(monkeypatch, line, expected):
    monkeypatch.chdir(CASES)
    result = CliRunner().invoke(main, [*shlex.split(line), "--json"])
    if isinstance(expected, int):
        assert (result.exit_code, json.loads(result.stdout)["value"]) == (0, expected)
    else:
        assert result.exit_code == 2 and re.search(expected, result.stderr), result.stderr


def test_a_tree_speaks_in_the_words_of_the_file_and_can_be_drawn(read, tmp_path):
    result = ot.dimension(
        read((CASES / "key.csv").read_text().replace("yes", "TRUE").replace("no", "FALSE")), "queries"
    )
    assert "      FALSE: it is fox or wolf" in result.lines()
    ot.plot(result, tmp_path / "key.svg")
    assert {"hairy?", "TRUE", "fox or wolf"} <= set(re.findall(">([^<>]+)</text>", (tmp_path / "key.svg").read_text()))


def test_a_large_tree_is_drawn_to_some_depth():
    assert b"(not drawn)" in ot.plot(ot.dimension(ot.load("powerset:8"), "queries")).to_bytes()


def test_the_manual_shows_the_rules_as_they_are():
    lines = (f"| {rule.sign} | {rule.reading} | {rule.ways_out} |" for rule in RULES)
    assert "\n".join(lines).replace("`", "") in (CASES.parents[2] / "docs/formats.md").read_text("utf-8").replace(
        "`", ""
    )


@pytest.mark.parametrize(
    "cells",
    [
        *(
            (several, "red", "grey")
            for several in ("red/brown", "brown or red", "red, brown", "red|brown", "Red; brown")
        ),
        *((several, "0", "2") for several in ("{01}", "(01)", "{0,1}", "[0 1]", "0/1", "0&1")),
        *((several, "5", "8") for several in ("4-6", "4–6", "4 to 6", "4.5 - 5", "<6", "≤5", "2 or 4-6", "-1-5")),
        ("[e o]", "[e]", "[w]"),
        ("[e, o]", "[o, y]", "[w]"),
        ("4-6", "6-7", "8-9"),
        ("4-6 mm", "5 mm", "9 mm"),
        ("10-20%", "20%", "30-40%"),
        ("(3-)4-6(-12) cm", "11 cm", "13 cm"),
        ("4–6(–8.5)", "(8–)9", "2"),
        ("[10, 20]", "[5 15]", "[25]"),
        ("[0.5 2]", "[1]", "[3, 4]"),
        ("[10 30]", "[10, 11, 12]", "[20]"),
        ("[12]", "1", "0"),
        ("[0 2]", "2", "1"),
        ("1-9", "3-4", "10-12"),
        (">5", "6+", "5"),
        ("a/b", "b/a", "c"),
    ],
)
def test_cells_of_several_states(read, cells):
    """The first two overlap, and the third is apart from both."""
    with pytest.raises(ot.InputError, match=r"line \d, column 2 .*overlaps.*--either.*--keep 2"):
        read(column(*cells))
    assert apart(read(column(*cells), either=True)) == {(0, 2), (1, 2)}
    assert apart(read(column(*cells), keep="k")) == {(0, 1), (0, 2), (1, 2)}


@pytest.mark.parametrize(
    "cells",
    [("red/brown", "grey"), ("1-9", "10-19"), ("0/0", "1/1"), ("<5", "5-9", ">9"), ("1,234", "1,500"), ("x-ray", "x")],
)
def test_cells_that_do_not_overlap_are_single_labels(read, cells):
    for either in (False, True):
        cls = read(column(*cells), either=either)
        assert cls.is_plain and cls.labels[:, 0].tolist() == list(cells)


def test_two_digits_in_brackets_may_be_a_list_or_a_range(read):
    for either, message in (False, "overlaps '5'"), (True, "holds 5 if it is a range"):
        with pytest.raises(ot.InputError, match=message):
            read(column("[4, 6]", "5"), either=either)


def test_ranges_and_lists_overlap_as_sets_of_numbers_do(read):
    rng = Random(0)
    for _ in range(150):
        spans = [[sorted(rng.choices(range(12), k=2)) for _ in range(rng.randint(1, 2))] for _ in range(4)]
        cells = ["/".join(f"{a}-{b}" if a < b else str(a) for a, b in cell) for cell in spans]
        sets = [{n for a, b in cell for n in range(a, b + 1)} for cell in spans]
        expected = {(i, j) for i, j in combinations(range(4), 2) if not sets[i] & sets[j]}
        assert apart(read(column(*cells), either=True)) == expected
        if any(sets[i] & sets[j] and cells[i] != cells[j] for i, j in combinations(range(4), 2)):
            with pytest.raises(ot.InputError, match="overlaps"):
                read(column(*cells))


def test_several_states_with_yes_and_no_unknown_parts_and_a_threshold(read):
    assert apart(read(column("yes/no", "yes", "no"), either=True)) == {(1, 2)}
    assert apart(read(column("+/-", "+", "-", "±"), either=True)) == {(1, 2)}
    assert apart(read(column("A/?", "A", "C"), either=True)) == {(1, 2)}
    assert apart(read(column("4-6", "1-2", "5-9", "7"), either=True, threshold=5)) == {(1, 2), (1, 3)}


@pytest.mark.parametrize(
    "cells",
    [
        *((mark, "0", "1", "2") for mark in ("-1", "-9", "-", ".", "N", "ND", "-1.0", "1-")),
        *((mark, "A", "C") for mark in ("-", "N", ".")),
        *((mark, "AA", "AT") for mark in ("--", "NN")),
        *((word, "yes", "no") for word in ("maybe", "V", "-1x")),
        ("-1", "0", "1"),
        ("N", "0", "1"),
        ("U", "Y", "N"),
        ("V", "+", "-"),
        ("unknown", "present", "absent"),
        ("SKIP", "PASS", "FAIL"),
        ("00", "AA", "AB"),
        ("./.", "0/0", "1/1"),
    ],
)
def test_marks_for_no_value(read, cells):
    with pytest.raises(ot.InputError, match=f"line 2, column 2 .*--unknown={re.escape(cells[0])} "):
        read(column(*cells))
    assert apart(read(column(*cells), unknown=cells[0])) == set(combinations(range(1, len(cells)), 2))


@pytest.mark.parametrize(
    "cells",
    [
        ("-1", "1"),
        ("+", "-"),
        ("Y", "N"),
        ("x", "-"),
        ("-1", "-2", "0"),
        ("n", "o", "t"),
        ("present", "absent", "reduced"),
    ],
)
def test_plain_tables_have_no_marks(read, cells):
    assert read(column(*cells)).size == len(cells)


def test_a_stray_call_on_two_rows_of_many(read):
    with pytest.raises(ot.InputError, match="'T/C', the only text"):
        read(column(*"012" * 40, "T/C", "T/C"))


def test_a_mark_is_seen_by_the_other_columns_of_its_table(read):
    for content in ("a,-1,0\nb,1,2\n", "a,N,C\nb,A,G\n", "a,V,+\nb,+,-\n"):
        with pytest.raises(ot.InputError, match="no value"):
            read("name,k,l\n" + content)
    with pytest.raises(ot.InputError, match=r"'\./\.'"):
        read(column("./.", "0/1", "1/1"), keep="all")


def test_an_option_wins_over_a_guess(read):
    assert not apart(read(column("GG", ""), missing="unknown")) and not apart(read(column("T", ""), missing="unknown"))
    assert all(apart(read(column(mark, ""), missing="unknown")) for mark in "xY*✓1")
    assert not apart(read(column("x", ""), unknown=""))
    assert apart(read(column("?", "-9", "1"), missing="value", unknown=-9)) == {(0, 2)}
    assert apart(read(column("0", "1", "2"), unknown=0)) == {(1, 2)}
    assert read("name,k\nN,A\n-,N\n", unknown=["N", "-"]).names == ("N", "-")


@pytest.mark.parametrize("heading", ["class", "Label", "species", "Diagnosis", "class_type", "target"])
def test_a_column_that_gives_the_answer(read, heading):
    content = f"name,a,{heading}\np,0,u\nq,1,u\nr,1,w\n"
    with pytest.raises(ot.InputError, match=r"column 3 .* the answer.*--group 3"):
        read(content)
    assert read(content, group=heading).groups == ("u", "u", "w")
    assert read(content, keep=heading).examples == ("a", heading)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (("u", "", "w"), "no group"),
        (("u", "?", "w"), "no group"),
        (("Alba", "alba", "w"), "beside"),
        (("1", "1.0", "2"), "beside"),
    ],
)
def test_groups_that_are_missing_or_spelt_in_two_ways(read, groups, message):
    with pytest.raises(ot.InputError, match=f"line 3, column 3 .*{message}"):
        read("name,a,kind\np,0,{}\nq,1,{}\nr,1,{}\n".format(*groups), group="kind")


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1", "0"),
        ("1", "-1"),
        ("+1", "-1"),
        ("+", "-"),
        ("Y", "N"),
        ("t", "f"),
        ("✓", ""),
        ("✓", "x"),
        ("x", "-"),
        ("hairy", ""),
    ],
)
def test_positive_examples_in_every_spelling(read, yes, no):
    cls = read(f"name,a,b,c,d\np,{yes},{no},?,{yes}\nq,{no},{yes},{yes},{yes}\nr,{no},{no},{no},{yes}\n", unknown="?")
    assert [cls.labelled("p", True), cls.labelled("p", False), cls.labelled("r", True)] == [0b1001, 0b0010, 0b1000]


def test_positive_examples_need_a_binary_class(read):
    assert read(column("2.5", "0.1"), threshold=1).labelled("r0", True) == 1
    both = read(column("0/1", "0", "1"), either=True)
    assert both.labelled("r0", True) == both.labelled("r0", False) == 0
    for cells, options in [
        ("012", {}),
        (("red", "blue"), {}),
        ("01?", {"missing": "value"}),
        (("-1", "0"), {"keep": "k"}),
    ]:
        with pytest.raises(ot.InputError, match="class of yes and no, and 'k' has"):
            read(column(*cells), **options).labelled("r0", True)


LONG = "taxon,character,state,genus\np,cap,red,A\np,ring,yes,A\nq,cap,grey,B\nq,ring,no,B\nr,cap,red,B\n"


def test_a_line_for_each_cell(read):
    assert words(read(LONG, long="taxon,character", ignore="state"))["r"] == ["yes", "no"]
    with pytest.raises(ot.InputError, match=r"row 'r', example 2 \('ring'\) is '<no line>'"):
        read(LONG, long="taxon,character,state")
    cls = read(LONG, long=["taxon", "character", "state"], missing="unknown", group="genus")
    assert (cls.labels.tolist(), cls.groups) == ([["red", 1], ["grey", 0], ["red", None]], ("A", "B", "B"))
    assert read(LONG, long="1,2,3", header=True, ignore="ring").examples == ("cap",)


@pytest.mark.parametrize(("line", "message"), [("1.0,1", "beside"), ("[-],[-]", "the only text"), (",1", "no name")])
def test_a_slip_in_a_long_table_makes_no_new_row(read, line, message):
    with pytest.raises(ot.InputError, match=f"line 5, column 1 .*{message}"):
        read(f"test,mutant\n1,1\n2,2\n3,1\n{line}\n", long="test,mutant")


@pytest.mark.parametrize(
    "content",
    [
        "a,b,bug\n+,-,alpha\n-,-,beta\n+,+,gamma\n",
        "cap,ring,specimen\nred,1,p\nred,0,q\ntan,0,r\n",
        "cap,ring,animal\nred,1,p\nred,0,q\ntan,0,r\ntan,1,r\n",
        "cap,ring,type\nred,1,p\nred,0,q\ntan,0,q\ntan,1,q\n",
    ],
)
def test_a_last_column_beside_other_text_is_never_taken_for_the_names_unasked(read, content):
    with pytest.raises(ot.InputError, match=r"column 3 .*--names 3"):
        read(content)
    assert len(read(content, names=3).examples) == 2


@pytest.mark.parametrize("heading", ["type", "group", "category", "animal", "strain"])
def test_ordinary_headings_do_not_give_the_answer(read, heading):
    assert read(f"name,a,{heading}\np,0,fire\nq,1,fire\nr,1,ice\n").examples == ("a", heading)
    assert read(f"a,{heading},b\n0,fire,0\n1,fire,0\n1,ice,1\n").examples == ("a", heading, "b")
    assert read(f"a,{heading}\n0,yes\n1,yes\n1,no\n").examples == ("a", heading)


def test_names_with_commas_stay_names_under_either(read):
    content = 'plant,cap\n"Aus bus L., 1753",red/tan\n"Aus cus L., 1753",red\nBus,tan\nCus,red\n'
    assert read(content, either=True, header=True).examples == ("cap",)
    assert read("cap,a\nred/tan,0\nred,1\ntan,1\n", either=True, header=True).examples == ("cap", "a")


def test_a_line_that_is_absent_is_no_only_where_all_lines_say_the_same(read):
    content = "test,mutant,result\nt1,m1,yes\nt1,m2,yes\nt2,m1,{}\n"
    assert apart(read(content.format("yes"), long="test,mutant,result")) == {(0, 1)}
    with pytest.raises(ot.InputError, match=r"'m2'.*no line.*--missing"):
        read(content.format("no"), long="test,mutant,result")
    assert read(content.format("no"), long="test,mutant,result", missing="unknown").label("t2", "m2") is None
    with pytest.raises(ot.InputError, match="looks like the value"):
        read("test,mutant,status\nt1,m1,KILLED\nt1,m2,SURVIVED\nt2,m1,TIMED_OUT\n", long="test,mutant")


def test_lines_that_disagree_and_a_value_that_is_left_out(read):
    twice = LONG + "r,cap,grey,B\n"
    with pytest.raises(ot.InputError, match=r"line 7 gives 'r' 'grey' on 'cap'.*--either"):
        read(twice, long="taxon,character,state")
    assert apart(read(twice, long="taxon,character,state", either=True, ignore="ring")) == {(0, 1)}
    results = "test,mutant,result\nt1,m1,PASS\nt1,m2,FAIL\nt2,m1,FAIL\n"
    with pytest.raises(ot.InputError, match=r"'result'.* looks like the value"):
        read(results, long="test,mutant")
    assert read(results, long="test,mutant", ignore="result").labels.tolist() == [[1, 1], [1, 0]]
    with pytest.raises(ot.InputError, match="two or three different columns"):
        read(results, long="test")
