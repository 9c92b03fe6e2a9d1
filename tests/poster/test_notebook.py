from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import optteach as ot
from optteach.model.display import live_bounds
from optteach.plots.notebook import MOST_ROWS
from optteach.teachers import greedy
from optteach.testing import worst_ratio

EXAMPLE = Path(__file__).parents[2] / "examples" / "tour.ipynb"
NAMES = ["<script>alert(1)</script>", "$x$ & <b>", ("a", 1), '"><img src=x>']
EXAMPLES = ["</table>", "<i>", "c"]
ROWS = [["<u>", 0, 0], ["no", 0, 1], ["no", 1, 0], ["no", 0, 0]]
SIGMA = [[0, 1, 1, 1], [1, 0, 2, 1], [2, 2, 0, 1], [2, 2, 1, 0]]
ODD = ot.Instance(ot.HypothesisClass(ROWS, NAMES, EXAMPLES), SIGMA, NAMES[0], NAMES[3], name="<em>")
OWN_TAGS = {"div", "p", "strong", "table", "thead", "tbody", "tr", "th", "td", "img", "pre"}

LONG_CALL = """
import optteach as ot
ot.adaptive_policy(ot.load("lattice:4"))
result = ot.nonadaptive_sequence(ot.load("lattice:12"), time_limit=1.5)
"""


class View(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for key, value in attrs if key == "src"]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.mark.parametrize(
    ("make", "seen"),
    [
        (lambda game: game.cls, {"4 hypotheses on 3 examples", NAMES[0], "('a', 1)", "</table>", "<u>"}),
        (lambda game: game.replace(allowed=["<i>"], accept=[NAMES[2]]), {"<em>:", "start", "accepted", "Allowed"}),
        (lambda game: ot.teaching_set(game.cls, game.target, costs=[1, 2, 3]), {"6 (optimal)", "<i>", "cost"}),
        (lambda game: ot.teaching_set(game.cls, game.target, allowed=["c"]), {"infeasible", "Cannot be ruled out"}),
        (ot.adaptive_policy, {"2 (optimal)", NAMES[3]}),
        (ot.nonadaptive_sequence, {"3 (optimal)", "</table>"}),
        (ot.gap, {"Gap:", "1 (optimal)", "2 (optimal)", "3 (optimal)"}),
        (lambda game: ot.dimension(game, "td"), {"td:", NAMES[1], "sizes"}),
        (lambda game: ot.dimension(game, "adaptive"), {"adaptive:", "Adaptive teacher:"}),
        (lambda game: ot.panel(game.cls), {"Panel:", "</table>; <i>; c"}),
        (lambda game: ot.evaluate(EXAMPLES, game), {"teaches:", "the learner holds", NAMES[3]}),
        (lambda game: ot.simulate(game, {"<s>": EXAMPLES}), {"<s>", "50 simulated learners"}),
        (lambda game: worst_ratio(greedy, game), set()),
    ],
)
def test_names_stay_text(make, seen):
    view = View(make(ODD))
    assert seen <= set(view.texts)
    assert view.tags <= OWN_TAGS
    assert all(source.startswith("data:image/png;base64,") for source in view.sources)


def test_policies_and_grids_are_pictures():
    assert [len(View(value).sources) for value in (ot.adaptive_policy(ODD).policy, ot.load("lattice:4"))] == [1, 1]


def test_bounds_are_never_shown_as_a_value():
    stopped = ot.nonadaptive_sequence(ot.load("two-rec:8"), time_limit=0)
    assert any(text.endswith("(not proved: time limit)") for text in View(stopped).texts)


def test_a_large_class_is_cut_and_never_listed(monkeypatch):
    assert f"… and {1024 - MOST_ROWS:,} more" in View(ot.load("powerset:10").cls).texts
    instance = ot.load("two-rec:8")
    monkeypatch.setattr(type(instance.cls), "listed", None)
    assert "296,136 hypotheses on 64 examples" in View(instance).texts


def test_outside_a_notebook_nothing_is_shown():
    for own in (None, print):
        with live_bounds("Teacher", own) as on_bounds:
            assert on_bounds is own


def test_the_example_runs_and_a_long_call_shows_its_bounds():
    stored, notebook = nbformat.read(EXAMPLE, 4), nbformat.read(EXAMPLE, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(LONG_CALL))
    client, lines = NotebookClient(notebook, timeout=300), []
    handle = client.process_message

    def listen(message, cell, index):
        if "display_id" in message["content"].get("transient", {}) and index == len(stored.cells):
            lines.append(message["content"]["data"]["text/plain"])
        return handle(message, cell, index)

    client.process_message = listen
    client.execute()

    def results(cells):
        return [sorted(out.data) for cell in cells for out in cell.get("outputs", ()) if "execution_count" in out]

    assert results(notebook.cells) == results(stored.cells)
    assert sum("text/html" in kinds for kinds in results(stored.cells)) >= 5
    assert any(" to " in line and line.endswith(" s)") for line in lines)
    assert lines[-1] == ""
