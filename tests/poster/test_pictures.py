import io
import logging
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.model.policy import Node
from optteach.plots.grids import MAX_FRAMES
from optteach.plots.style import ORANGE

NAMES = ["<script>alert(1)</script>", "$x^2$ & $\\oops$", "bell\a", "_ünï"]
EXAMPLES = ["</text>", "$a$", "]]>"]
ODD = ot.Instance(
    ot.HypothesisClass([[0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 0, 0]], NAMES, EXAMPLES),
    [[0, 1, 1, 1], [1, 0, 2, 1], [2, 2, 0, 1], [2, 2, 1, 0]],
    NAMES[0],
    NAMES[3],
    name="<b>&",
)


def texts(result):
    """What a reader sees. The picture must be well-formed XML without a script."""
    svg = ElementTree.fromstring(ot.plot(result).to_bytes("svg"))
    assert not [element for element in svg.iter() if "script" in element.tag]
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("solve", "seen"),
    [
        (ot.adaptive_policy, {*NAMES[:2], "bell\\x07", "show </text>", "show $a$", "done"}),
        (ot.nonadaptive_sequence, {NAMES[0], "_ünï (target)", "</text> = yes", "]]> = no"}),
        (lambda game: ot.teaching_set(game.cls, game.target), {"Teaching set of _ünï: 3 examples", "$a$ = no"}),
        (ot.gap, {"<b>&, adaptive", "2", "3"}),
        (lambda game: ot.dimension(game, "td"), {"Measures of <b>&", "td"}),
        (lambda game: ot.simulate(game, {NAMES[1]: EXAMPLES}), {NAMES[1], "Simulated learners on <b>&"}),
        (lambda game: ot.evaluate(EXAMPLES[:1], game), {"The learner's worst path: the teacher runs out of examples"}),
    ],
)
def test_names_stay_text(solve, seen):
    assert seen <= set(texts(solve(ODD)))


def test_long_names_that_differ_at_the_end_stay_apart():
    seen = texts(ot.Policy({f"{'long ' * 40}name {i}": None for i in (1, 2)}, []))
    assert [(len(text), text[-6:]) for text in seen if "…" in text] == [(26, "name 1"), (26, "name 2")]


def test_a_legend_keeps_a_name_that_matplotlib_would_hide():
    simulations = [ot.simulate(two_rec(n), {"_mine": "random"}, learners=3) for n in (3, 4)]
    assert {"_mine", "n, for a grid of n × n cells"} <= set(texts(simulations))


def test_the_gap_curve_has_the_optima():
    axes = ot.plot([ot.gap(two_rec(n)) for n in (4, 3)]).axes[0]
    assert [line.get_xydata().tolist() for line in axes.lines] == [[[3, 3], [4, 8]], [[3, 2], [4, 4]]]


def test_bounds_are_never_drawn_as_values():
    stopped = ot.gap(two_rec(4), time_limit=0)
    assert f"{stopped.non_adaptive.lower} to {stopped.non_adaptive.upper}" in texts(stopped)
    assert ot.plot([ot.gap(two_rec(3)), stopped]).axes[0].lines[0].get_xydata().tolist() == [[3, 3]]


def test_a_strip_outlines_the_rectangles_that_the_learner_held():
    run = ot.simulate(two_rec(5), "2r-adaptive", learners=1).teachers["2r-adaptive"].runs[0]
    held = [box for h in (run.start, *(step.hypothesis for step in run.path)) for box in run.instance.cls.rectangles(h)]
    outlines = [patch for patch in ot.plot(run).axes[0].patches if isinstance(patch, Rectangle)]
    assert {to_hex(outline.get_edgecolor()).upper() for outline in outlines} == {ORANGE}
    cell = outlines[0].get_width() / (held[0].right - held[0].left + 1)
    sizes = [(round(outline.get_height() / cell), round(outline.get_width() / cell)) for outline in outlines]
    assert sizes == [(box.bottom - box.top + 1, box.right - box.left + 1) for box in held]


def test_a_long_strip_keeps_its_ends_and_says_that_it_is_cut():
    family = two_rec(8)
    seen = texts(ot.simulate(family, "2r-non-adaptive", start=family.start, target=family.target, learners=1))
    frames = [text for text in seen if "show" in text]
    assert len(frames) == MAX_FRAMES - 1
    assert "start" in seen
    assert seen[0] == f"2r-non-adaptive: taught with {frames[-1].split(':')[0]} examples (not all drawn)"


def test_learners_who_were_not_taught_are_counted():
    assert "(5 of 5 not taught)" in texts(ot.simulate(ODD, {"none": []}, learners=5))
    assert "Simulated learners on <b>&" in texts(ot.simulate(ODD, time_limit=0))


@pytest.mark.parametrize("given", [{"time_limit": 0}, {"start": "0,0-0,0", "target": "0,0-0,0"}])
def test_curves_with_no_cost_above_zero_are_not_logarithmic(given):
    simulations = [ot.simulate(two_rec(n), learners=2, **given) for n in (3, 4)]
    assert "random" in texts(simulations)
    assert ot.plot(simulations).axes[0].get_yscale() == "linear"


def test_a_policy_with_a_cycle_is_cut():
    assert "+2 not drawn" in texts(ot.Policy({"a": 0}, [Node("x", {"a": 0, "b": None})]))


def test_a_large_tree_of_grids_says_what_it_leaves_out():
    assert any(text.endswith("not drawn") for text in texts(ot.adaptive_policy(two_rec(1, 10))))


@pytest.mark.parametrize(("suffix", "magic"), [(".PNG", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")])
def test_a_file_has_the_same_bytes_every_time(tmp_path, suffix, magic):
    result = ot.teaching_set(two_rec(3).cls, "1,1-1,1")
    ot.plot(result, tmp_path / f"a{suffix}")
    with matplotlib.rc_context({"font.size": 30}):
        ot.plot(result, tmp_path / f"b{suffix}")
        assert matplotlib.rcParams["font.size"] == 30
    assert (tmp_path / f"a{suffix}").read_bytes().startswith(magic)
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_a_picture_shows_in_a_notebook_and_warns_of_missing_letters(caplog):
    with caplog.at_level(logging.WARNING, "optteach"):
        assert ot.plot(ot.Policy({"猫": None}, []))._repr_png_().startswith(b"\x89PNG")
    assert ".svg shows them" in caplog.text


def test_refusals(tmp_path):
    with pytest.raises(ot.InputError, match="must end in"):
        ot.plot(ot.gap(ODD), tmp_path / "gap.gif")
    with pytest.raises(ot.InputError, match="plot takes"):
        ot.plot([])
    assert list(tmp_path.iterdir()) == []


def test_a_pdf_has_no_type_3_font():
    figure, own = ot.plot(ot.gap(ODD)), io.BytesIO()
    figure.savefig(own, format="pdf")
    for content in (figure.to_bytes("pdf"), own.getvalue()):
        assert b"/Type3" not in content
        assert b"/FontFile2" in content


def points(figure):
    return [line.get_xydata().tolist() for line in figure.axes[0].lines]


def own_family(n):
    """The empty set among singletons, from the first of them."""
    return ot.Instance([[int(i == j) for j in range(n)] for i in range(n + 1)], start=0, target=n)


def test_a_family_of_the_user_gives_curves():
    gaps = {n: ot.gap(own_family(n)) for n in (4, 2, 3)}
    assert points(ot.plot(list(gaps.values()))) == [[[2, 2], [3, 3], [4, 4]]] * 2
    assert "examples in the class" in texts(list(gaps.values()))
    figure = ot.plot({10 * n: gap.adaptive for n, gap in gaps.items()}, across="hours")
    assert (points(figure), figure.axes[0].get_xlabel()) == ([[[20, 2], [30, 3], [40, 4]]], "hours")
    measures = {n: [ot.dimension(own_family(n).cls, name) for name in ("td", "vcd")] for n in (2, 3)}
    assert points(ot.plot(measures)) == [[[2, 2], [3, 3]], [[2, 1], [3, 1]]]
    assert "examples in the class" in texts([ot.simulate(own_family(n), learners=3) for n in (2, 3)])
    assert "n, in powerset:n" in texts([ot.dimension(ot.load(f"powerset:{n}"), "td") for n in (2, 3)])


def test_unrelated_classes_give_bars_under_their_names():
    assert {"small, adaptive", "odd, adaptive"} <= set(texts({"small": ot.gap(own_family(2)), "odd": ot.gap(ODD)}))
    assert {"3 × 2 table, adaptive", "<b>&, adaptive"} <= set(texts([ot.gap(own_family(2)), ot.gap(ODD)]))


def test_lattice_is_drawn_on_its_grid():
    instance = ot.load("lattice:4")
    for result in (ot.adaptive_policy(instance), ot.nonadaptive_sequence(instance), ot.simulate(instance, learners=1)):
        seen = texts(result)
        assert {"example outside", "learner's hypothesis"} <= set(seen)
        assert "example inside" not in seen
    assert {"accepted", "not allowed"} <= set(texts(instance.replace(accept=["2,1"], allowed=["1,1"])))


def test_the_wider_model_is_drawn():
    assert "bell\\x07 (accepted)" in texts(ot.evaluate(EXAMPLES, ODD, start=NAMES[2], accept=[NAMES[2]]))
    shielded = ot.teaching_set(["00", "10", "01", "11"], 0, [1, 1, 1, 0], accept=[3])
    assert [bar.get_width() for bar in ot.plot(shielded).axes[0].patches] == [0]
    lost = [ot.gap(own_family(n).replace(allowed=[0, 1])) for n in (2, 3)]
    assert "adaptive (impossible at 3)" in texts(lost)
    assert "impossible" in texts(lost[1])
    assert texts(lost[1].adaptive) == ["No teacher to draw. Cost: impossible"]
