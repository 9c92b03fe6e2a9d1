import json
import signal
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from math import log

import pytest
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.families.two_rec import FAMILY
from optteach.model.budget import Budget, Stopped
from optteach.plots.charts import message
from optteach.report import exact, experiments, reproduction
from optteach.report.growth import at_most, beside, best_order
from optteach.report.page import Claim, Download, Image, Section, Table, render
from optteach.report.plan import QUICK
from optteach.teachers import Prepared


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data.strip())


def reproduce(folder, *words):
    return CliRunner().invoke(main, ["reproduce", "--quick", "--out", str(folder), *words], catch_exceptions=False)


def verdicts(blocks):
    return [block.verdict for block in blocks if isinstance(block, Claim)]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduction") / "new" / "folder"
    return folder, reproduce(folder, "--learners", "20", "--json")


def test_every_computed_claim_holds_and_the_human_one_is_not_reproduced(made):
    assert made[1].exit_code == 0
    assert [claim["verdict"] for claim in json.loads(made[1].stdout)["claims"]] == ["held"] * 14 + ["not reproduced"]
    assert "human results are not reproduced by simulation" in (made[0] / "report.html").read_text("utf-8")


def test_the_page_needs_no_other_file_and_holds_them_all(made):
    tags = Page((made[0] / "report.html").read_text("utf-8")).tags
    addresses = [value for _, attributes in tags for key, value in attributes.items() if key in ("src", "href")]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert [tag for tag, _ in tags if tag in ("img", "script", "link")] == ["img"] * 7
    inside = {link["download"]: b64decode(link["href"].split(",")[1]) for _, link in tags if "download" in link}
    assert inside == {path.name: path.read_bytes() for path in made[0].iterdir() if path.suffix != ".html"}


def test_the_gap_table_has_the_known_values_and_a_certificate(made):
    assert (made[0] / "gap.csv").read_text("utf-8").splitlines()[1:] == [
        "3 × 3,106,2,3,2,3",
        "4 × 4,1050,4,8,4,8",
        "5 × 5,6525,4,15,4,15",
        "1 × 6,56,3,4,3,4",
    ]
    assert len(ot.verify(made[0] / "gap-certificate.json").statements) >= 4


def test_the_same_seed_gives_the_same_bytes(made, tmp_path):
    reproduce(tmp_path, "--learners", "20")
    assert (tmp_path / "report.html").read_bytes() == (made[0] / "report.html").read_bytes()


def test_a_worse_teacher_changes_the_verdicts(monkeypatch):
    monkeypatch.setitem(FAMILY.teachers, "2r-adaptive", Prepared(lambda instance: instance.cls.examples))
    blocks = experiments.simulated_learners(replace(QUICK, learners=10), Budget())
    assert verdicts(blocks) == ["held", "held", "did not hold", "did not hold"]


def test_another_learner_changes_the_verdicts(monkeypatch):
    monkeypatch.setattr(exact, "load", lambda spec: ot.load(spec).replace(preference="classical"))
    assert verdicts(exact.thresholds(QUICK, Budget())) == ["held", "held", "held", "did not hold"]


def test_a_claim_that_fails_sets_the_exit_status(monkeypatch, tmp_path):
    monkeypatch.setattr(reproduction, "SECTIONS", {"One": lambda *_: [Claim("It does.", "No.", "did not hold")]})
    result = reproduce(tmp_path)
    assert (result.exit_code, result.stdout) == (1, "did not hold  It does.\n")


def test_a_stop_writes_nothing(tmp_path):
    result = reproduce(tmp_path, "--time-limit", "0.2")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "No report was written: time limit." in result.stderr
    with pytest.raises(KeyboardInterrupt):
        reproduction.reproduce(tmp_path, quick=True, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("title", [title for title in reproduction.SECTIONS if title != "Human learners"])
def test_no_section_gives_a_verdict_on_a_stopped_search(title):
    with pytest.raises(Stopped):
        list(reproduction.SECTIONS[title](QUICK, Budget(0)))


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    result = reproduce(tmp_path / "file")
    assert (result.exit_code, "cannot make the folder" in result.stderr) == (2, True)


def test_text_on_the_page_stays_text():
    text = '"><script>alert(1)</script>{{ 7 * 7 }}'
    table = Table([text], [[text], ["=1+1"]], text, text)
    blocks = [text, table, Image(message("none"), text), Claim(text, text, "held"), Download(text, b"", text)]
    page = Page(render(text, [text], [Section(text, blocks)]))
    assert "script" not in dict(page.tags)
    assert dict(page.tags)["img"]["alt"] == text
    assert {part for part in page.texts if "alert" in part} == {text}
    assert table.csv().splitlines()[-1] == "'=1+1"


@pytest.mark.parametrize(
    ("cost", "order"),
    [(lambda n: 2, "1"), (lambda n: 3 * log(n), "log n"), (lambda n: n + 1, "n"), (lambda n: n * (n - 2), "n²")],
)
def test_orders_of_growth(cost, order):
    assert best_order(range(4, 17), [cost(n) for n in range(4, 17)]) == order
    assert at_most(order, "n") == (order != "n²")


def test_the_proposition_holds_only_if_some_local_learner_gains(monkeypatch):
    plan = replace(QUICK, random_classes=1)
    blocks = list(exact.proposition(plan, Budget()))
    assert verdicts(blocks) == ["held", "held"]
    assert blocks[-1].rows[-1][2] == 1 < blocks[-1].rows[-1][1]
    monkeypatch.setattr(exact, "MOST_CLASSES", 1)
    assert verdicts(exact.proposition(plan, Budget())) == ["not reproduced", "held"]


def test_a_fit_below_the_claim_is_explained():
    assert "bounds growth from above only" in beside("log n", "n²")
    assert [beside(order, "n²") for order in ("n²", "n³")] == ["The best fit is n².", "The best fit is n³."]


def test_the_lattice_table_has_the_known_values_and_a_certificate(made):
    assert (made[0] / "lattice.csv").read_text("utf-8").splitlines()[1:3] == ["4 × 4,3,4,3,4", "5 × 5,6,8,6,8"]
    assert ot.verify(made[0] / "lattice-certificate.json").statements


def test_the_theorem_holds_only_if_it_is_proved_and_agrees_with_the_solvers(monkeypatch):
    found = exact._theorem({(8, 8): (6, 48)}, Budget())
    assert (found.verdict, "for every R ≥ 1 and C ≥ 3" in found.finding) == ("held", True)
    assert exact._theorem({(8, 8): (5, 48)}, Budget()).verdict == "did not hold"
    monkeypatch.setattr(exact, "can_prove", lambda: False)
    assert exact._theorem({}, Budget()).verdict == "not reproduced"
