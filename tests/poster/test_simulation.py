import math
import signal
from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from brute import game as brute
from games import COMBINATIONS, games

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.teachers.catalogue import NAMES
from optteach.teachers.passive import passive_learning
from optteach.teachers.statistics import summarise, t_quantile

TINY_GAP = ot.Instance(
    [[0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 0, 0]], [[0, 1, 1, 1], [1, 0, 2, 1], [2, 2, 0, 1], [2, 2, 1, 0]], 0, 3
)


def pairs(trial):
    return [(run.start, run.instance.target) for run in trial.runs]


def test_a_seed_decides_every_run():
    first, again, other = (ot.simulate(two_rec(4), learners=8, seed=seed, noise=0.2).to_dict() for seed in (1, 1, 2))
    assert first == again
    assert first["teachers"] != other["teachers"]


def test_more_learners_and_teachers_leave_earlier_runs_alone():
    few = ot.simulate(two_rec(4), "random", learners=5).teachers["random"]
    assert ot.simulate(two_rec(4), learners=9).teachers["random"].runs[:5] == few.runs


def test_every_teacher_meets_the_same_drawn_pairs():
    first, *rest = map(pairs, ot.simulate(two_rec(5), learners=12).teachers.values())
    assert rest == [first] * 3
    assert len(set(first)) == 12
    assert all("+" in start and "+" not in target for start, target in first)


def test_a_given_start_or_target_is_kept_even_if_it_is_that_of_the_gap_instance():
    family = two_rec(4)
    both = ot.simulate(family, "random", start=family.start, target=family.target, learners=5)
    assert set(pairs(both.teachers["random"])) == {(family.start, family.target)}
    starts, targets = zip(*pairs(ot.simulate(family, "random", target="1,1-2,2").teachers["random"]), strict=True)
    assert set(targets) == {"1,1-2,2"}
    assert len(set(starts)) > 30


@pytest.mark.parametrize(
    ("instance", "mean"),
    [(TINY_GAP, Fraction(5, 3)), (ot.Instance([[0, 0], [0, 1], [1, 0], [1, 1]], start=0, target=3), Fraction(3, 2))],
)
def test_the_mean_nears_the_exact_expectation(instance, mean):
    summary = ot.simulate(instance, "optimal-expected", learners=2000).teachers["optimal-expected"].summary
    assert summary.interval[0] < mean < summary.interval[1]
    assert summary.margin < 0.03


def test_ties_on_two_rec_are_broken_uniformly():
    family = two_rec(3).replace(start="0,0-2,2", target="0,0-0,0+2,2-2,2")
    shown = ["0,0", "2,2", "1,1"]
    runs = ot.simulate(family, {"list": shown}, learners=1500).teachers["list"].runs
    counts, favourites = Counter(run.path[-1].hypothesis for run in runs), family.favourites("0,0-2,2", shown)
    assert set(counts) == set(favourites)
    assert all(0.7 < count * len(favourites) / 1500 < 1.3 for count in counts.values())


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (6, 1), (3, 4), (4, 4)])
def test_a_noisy_learner_on_two_rec_draws_uniformly_from_the_version_space(shape):
    cls, rng = two_rec(*shape).cls, Random(0)
    squares = freedom = 0
    for _ in range(4):
        target, shown = cls.draw(rng), rng.getrandbits(len(cls.examples))
        space = cls.listed().version_space(target, shown)
        counts = Counter(cls.sample(target, shown, rng) for _ in range(15 * len(space)))
        assert set(counts) == set(space)
        squares, freedom = squares + sum((count - 15) ** 2 / 15 for count in counts.values()), freedom + len(space) - 1
    assert squares <= freedom + 3 * (2 * freedom) ** 0.5


def test_a_pair_that_is_apart_both_ways_is_drawn_no_more_often():
    # With the middle row and column empty, six of the ten hypotheses are pairs of corners, and two of those diagonal.
    instance, rng = two_rec(3), Random(0)
    shown = instance.mask(["0,1", "1,0", "1,1", "1,2", "2,1"])
    counts = Counter(instance.cls.sample("0,0-0,0", shown, rng) for _ in range(1500))
    assert len(counts) == 10
    assert all(110 < count < 190 for count in counts.values())


def test_noise_is_the_chance_of_any_consistent_hypothesis():
    # Without noise the learner takes the target, and with it one of two.
    instance = ot.Instance([[0, 0], [1, 1], [1, 0]], [1, 2, 0], start=0, target=2)
    for noise in (0, 0.4, 1):
        mean = ot.simulate(instance, {"both": [0, 1]}, noise=noise, learners=2000).teachers["both"].mean
        assert mean == pytest.approx(1 + noise / 2, abs=0.03)


def test_runs_that_fail_are_counted_and_never_averaged():
    instance = ot.Instance([[0, 0], [0, 1], [1, 0], [1, 1]], start=0, target=3)
    teachers = ot.simulate(instance, {"short": [0], "useless": [], "stuck": lambda *_: 0}, learners=200).teachers
    short, useless, stuck = (trial.to_dict() for trial in teachers.values())
    assert (short["mean"], short["taught"] + short["ran_out"]) == (1, 200)
    assert 70 < short["ran_out"] < 130
    assert (useless["mean"], useless["costs"], useless["ran_out"]) == (None, [], 200)
    assert stuck["step_cap"] + len(stuck["costs"]) == 200
    assert {run["steps"] for run in stuck["runs"] if run["outcome"] == "step-cap"} == {4}


@pytest.mark.parametrize("name", [name for name in NAMES if "lattice" not in name])
def test_every_named_teacher_teaches(name):
    assert ot.simulate(two_rec(3), name, learners=4).teachers[name].count("taught") == 4


def test_teachers_of_the_user_are_named_after_their_functions():
    def first_error(instance, current, shown):
        return instance.errors(current)[0]

    @ot.NonAdaptive
    def everything(instance, start):
        yield from instance.cls.examples

    teachers = ot.simulate(ot.load("warmuth"), [first_error, everything, "greedy"], learners=10).teachers
    assert {name: trial.count("taught") for name, trial in teachers.items()} == {
        "first_error": 10,
        "everything": 10,
        "greedy": 10,
    }


def test_a_hidden_start_is_kept_from_the_non_adaptive_teachers():
    teachers = ["optimal-non-adaptive", "optimal-adaptive"]
    found = ot.simulate(ot.load("threshold:16"), teachers).teachers
    assert [found[name].summary.worst for name in teachers] == [2, 1]
    hidden = ot.simulate(two_rec(4), "2r-non-adaptive", target="1,1-2,2", hide_start=True, learners=10)
    runs = hidden.teachers["2r-non-adaptive"].runs
    assert {run.outcome for run in runs} == {"taught"}
    assert len({run.path[0].example for run in runs}) == 1


@pytest.mark.parametrize("spec", ["two-rec:1", "two-rec:2", "two-rec:1x3", "two-rec:3x1", "threshold:1", "powerset:1"])
def test_the_smallest_classes(spec):
    assert all(trial.count("taught") == 5 for trial in ot.simulate(ot.load(spec), learners=5).teachers.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"noise": 1.5}, "not a probability"),
        ({"noise": float("nan")}, "not a probability"),
        ({"learners": 0}, "number of learners"),
        ({"learners": 10**9}, "1,000,000"),
        ({"max_steps": 0}, "step cap"),
        ({"seed": "x"}, "seed"),
        ({"teachers": "2r-adaptiv"}, "2r-adaptive"),
        ({"teachers": []}, "empty"),
        ({"teachers": {"wrong": ["nowhere"]}}, "nowhere"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ot.InputError, match=message):
        ot.simulate(TINY_GAP, **arguments)


def test_a_stop_keeps_the_learners_whom_every_teacher_met():
    budget = ot.Budget()
    found = ot.simulate(two_rec(4), time_limit=budget, progress=lambda done, _: done == 3 and budget.cancel())
    assert (found.stopped, found.learners) == ("cancelled", 3)
    assert found.teachers == ot.simulate(two_rec(4), learners=3).teachers
    assert ot.simulate(two_rec(4), time_limit=0).to_dict()["teachers"]["random"]["mean"] is None


def test_ctrl_c_is_raised_with_the_runs_so_far():
    with pytest.raises(KeyboardInterrupt) as interrupt:
        ot.simulate(TINY_GAP, progress=lambda done, _: done == 2 and signal.raise_signal(signal.SIGINT))
    assert (interrupt.value.result.stopped, interrupt.value.result.learners) == ("interrupted", 2)


def test_passive_learning_collects_coupons():
    # A threshold needs two of the n examples, which takes n/2 + n draws. Three free points need all three.
    for spec, mean in (("threshold:16", 24), ("powerset:3", 5.5)):
        summary = passive_learning(ot.load(spec), learners=1500).summary
        assert abs(summary.mean - mean) < 1.5 * summary.margin < mean / 10
    assert passive_learning(ot.load("threshold:16"), time_limit=0).stopped == "time limit"


@pytest.mark.parametrize(
    ("freedom", "t"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (49, 2.010), (2000, 1.961)]
)
def test_the_quantiles_are_those_of_the_tables(freedom, t):
    assert t_quantile(freedom) == pytest.approx(t, abs=0.0006)


def test_summaries():
    assert summarise([1, 2, 3]).interval == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=0.001)
    assert [str(summarise(values)) for values in ([], [4], [4, 4])] == ["none", "4.0", "4.0 ± 0.0"]


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_runs_follow_the_rules_of_the_wider_model(kind, limit, accept):
    teachers = ["random", "classical", "greedy-cover", "greedy", "optimal-adaptive"]
    for rules, instance in games("simulate", 4, kind, limit, accept, most_rows=6, most_examples=4):
        for name, trial in ot.simulate(instance, teachers, learners=4, max_steps=40).teachers.items():
            for run in trial.runs:
                held, space = run.start, rules.everyone
                for example, reply in run.path:
                    assert held not in rules.accepted
                    assert example in rules.examples
                    space = rules.keep(space, example)
                    assert reply in rules.favourites(held, space)
                    held = reply
                assert (run.outcome == "taught") == (held in rules.accepted)
                if name == "optimal-adaptive":
                    best = brute.adaptive(rules, run.start)
                    assert len(run.path) <= best
                    assert (run.outcome == "taught") == (best < math.inf)
                elif rules.space_after(rules.examples) <= rules.accepted:
                    assert run.outcome == "taught"


def test_a_drawn_start_is_not_accepted():
    runs = ot.simulate(ot.load("powerset:2"), "random", target="00", accept=["01", "10"]).teachers["random"].runs
    assert {run.start for run in runs} == {"11"}


def test_the_two_rec_teachers_step_aside_for_a_restriction():
    assert list(ot.simulate(two_rec(3), allowed="negative", learners=2).teachers) == ["random", "classical"]
    with pytest.raises(ot.InputError, match="2r-adaptive cannot keep to the allowed examples"):
        ot.simulate(two_rec(3), "2r-adaptive", allowed="negative")
