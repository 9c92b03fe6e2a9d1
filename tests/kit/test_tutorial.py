"""The tutorial's tests do what its page says, and the failure on the page is real."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import Phase, settings

import optteach as ot
from optteach.testing import Counterexample, assert_within

PAGE = (Path(__file__).parents[2] / "docs" / "testing.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)\n```$", PAGE, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def tutorial():
    """The page's code. Its tests leave out the phase in which Hypothesis explains a failure, which is slow."""
    names, usual = {}, settings.get_current_profile_name()
    settings.register_profile("tutorial", settings.default, phases=set(Phase) - {Phase.explain})
    settings.load_profile("tutorial")
    try:
        exec("\n".join(blocks("python")), names)
    finally:
        settings.load_profile(usual)
    return SimpleNamespace(**names)


def test_the_true_claims_pass_and_the_false_one_shrinks(tutorial):
    tutorial.test_it_teaches()
    tutorial.test_greedy_set_cover_keeps_its_bound()
    with pytest.raises(Counterexample) as raised:
        tutorial.test_it_is_within_a_factor_of_two()
    assert len(raised.value.instance.cls) <= 8


def test_the_failure_on_the_page_is_what_its_case_prints(tutorial, tmp_path):
    (shown,) = blocks("text")
    (tmp_path / "case.json").write_text(shown.splitlines()[-1])
    with pytest.raises(Counterexample) as raised:
        assert_within(tutorial.most_informative, ot.load(tmp_path / "case.json"), 2)
    assert str(raised.value) == shown
