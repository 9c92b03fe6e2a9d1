from random import Random
from statistics import fmean

import pytest
from brute import game as brute
from brute.kit import plain, smallest_set

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.families.two_rec.sequence import two_rec_sequence
from optteach.model.budget import Budget, Stopped
from optteach.model.lessons import begin
from optteach.report.optimality import distance, pairs
from optteach.teachers.catalogue import POSTER, teacher

BOTH = ["2r-adaptive", "2r-non-adaptive"]


def worst(name, instance):
    return ot.evaluate(teacher(name, instance, Random(0)), instance).worst


def drawn(shape, parts, count):
    family, rng = two_rec(*shape), Random(f"{shape}{parts}")
    return [
        family.replace(start=family.cls.draw(rng, parts[0]), target=family.cls.draw(rng, parts[1]))
        for _ in range(count)
    ]


@pytest.mark.parametrize("shape", [(1, 6), (2, 4), (3, 3), (1, 10), (1, 18), (4, 4), (3, 7), (5, 5), (6, 6), (8, 8)])
def test_both_reach_the_optimum_on_the_gap_instances(shape):
    rows, cols = shape[0], shape[1] - 2
    assert worst("2r-adaptive", two_rec(*shape)) == rows.bit_length() + cols.bit_length() - 1
    assert worst("2r-non-adaptive", two_rec(*shape)) == rows * cols
    assert len(two_rec_sequence(two_rec(*shape), two_rec(*shape).start)) <= rows * cols + 3


def test_the_pairs_are_every_start_of_two_rectangles_with_every_target_of_one():
    found = {(instance.start, instance.target) for instance in pairs(3)}
    assert len(found) == 70 * 36
    assert all("+" in start and "+" not in target for start, target in found)


@pytest.mark.parametrize("name", BOTH)
def test_both_always_finish_on_all_of_three_by_three(name):
    starts, targets = (sorted(set(names)) for names in zip(*((one.start, one.target) for one in pairs(3)), strict=True))
    assert [h for h in targets if worst(name, two_rec(3).replace(start=starts, target=h)) is None] == []


@pytest.mark.parametrize("name", BOTH)
def test_both_always_finish_on_a_sample_of_larger_grids(name):
    assert [(one.start, one.target) for one in pairs(4, 60) + pairs(5, 25) if worst(name, one) is None] == []


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("parts", [(1, 1), (1, 2), (2, 1), (2, 2)])
@pytest.mark.parametrize("shape", [(1, 9), (7, 1), (3, 4)])
def test_both_finish_between_any_subclasses(name, parts, shape):
    assert [(one.start, one.target) for one in drawn(shape, parts, 15) if worst(name, one) is None] == []


def test_the_sequence_works_under_the_plain_rules_however_ties_fall():
    family = two_rec(3, 4)
    cls = family.cls.listed()
    rules = plain(ot.Instance(cls, family.cls.sigma, target=cls.hypotheses[0]))
    for instance in drawn((3, 4), (None, None), 150) + drawn((3, 4), (2, 1), 300):
        sequence = list(map(cls.column, two_rec_sequence(instance, instance.start)))
        game = rules._replace(target=cls.index(instance.target))
        assert brute.teaches(game, [cls.index(instance.start)], sequence), (instance.start, instance.target)


def test_two_rectangles_are_needed_just_when_no_single_one_is_consistent():
    rng, answers = Random(0), set()
    for instance in drawn((3, 4), (1, None), 200):
        shown = rng.sample(instance.cls.examples, rng.randrange(9))
        needed = all("+" in h for h in instance.version_space(shown))
        assert instance.cls.needs_two(instance.target, instance.mask(shown)) == needed
        answers.add(needed)
    assert answers == {True, False}


def test_the_sequence_opens_with_the_errors_of_the_start():
    instance = two_rec(6).replace(start="1,1-2,2+4,4-5,5", target="1,1-2,2")
    assert set(two_rec_sequence(instance, instance.start)[:4]) == set(instance.errors(instance.start))


@pytest.mark.parametrize("parts", [1, 2])
def test_the_adaptive_teacher_contradicts_any_consistent_hypothesis(parts):
    rng = Random(parts)
    for instance in drawn((7, 8), (None, parts), 8):
        lesson = begin(teacher("2r-adaptive", instance, rng), instance, instance.start)
        while not lesson.done:
            assert lesson.example in instance.errors(lesson.current)
            lesson = lesson.after(instance.cls.sample(instance.target, lesson.onward[1], rng))


def test_the_adaptive_teacher_does_not_depend_on_what_it_was_asked_before():
    for instance in drawn((6, 6), (2, 1), 5):
        used, rng = teacher("2r-adaptive", instance, Random(0)), Random(0)
        for current in (instance.cls.draw(rng, 2) for _ in range(5)):
            assert used(instance, current, ()) == teacher("2r-adaptive", instance, Random(1))(instance, current, ())


def test_the_adaptive_teacher_is_near_the_optimum():
    count, ratios = distance("2r-adaptive", pairs(3, 60) + pairs(4, 30), Budget())
    assert count == len(ratios) == 90
    assert min(ratios) == 1
    assert fmean(ratios) < 1.1


def test_no_ratio_rests_on_an_unproved_optimum():
    with pytest.raises(Stopped):
        distance("2r-adaptive", pairs(3, 1), Budget(0))


def test_the_order_of_the_four_teachers():
    means = {name: trial.mean for name, trial in ot.simulate(two_rec(8), learners=20).teachers.items()}
    assert list(means) == list(POSTER)
    assert means["2r-adaptive"] < means["2r-non-adaptive"] < min(means["classical"], means["random"]) / 2


def test_random_shows_each_example_once_and_classical_a_smallest_set():
    instance = ot.load("warmuth").replace(target=ot.load("warmuth").cls.hypotheses[0])
    orders = {teacher("random", instance, Random(seed)) for seed in range(20)}
    assert len(orders) > 10
    assert all(sorted(order) == sorted(instance.cls.examples) for order in orders)
    examples = teacher("classical", instance, Random(0))
    assert len(examples) == smallest_set(plain(instance))
    assert instance.version_space(examples) == [instance.target]


@pytest.mark.parametrize("name", BOTH)
def test_other_classes_are_refused(name):
    with pytest.raises(ot.InputError, match="two-rec family only"):
        teacher(name, ot.load("threshold:8"), Random(0))
