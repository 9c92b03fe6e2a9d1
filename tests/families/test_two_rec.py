import pickle
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import optteach as ot
from optteach.families.two_rec import TwoRec, two_rec
from optteach.jit.masks import from_array
from optteach.model import budget
from optteach.model.bits import mask_of, members


@pytest.mark.parametrize(
    ("rows", "cols", "size"),
    [(1, 1, 1), (1, 6, 56), (2, 4, 75), (3, 3, 106), (1, 18, 4047), (4, 4, 1050), (5, 5, 6525)],
)
def test_the_size_is_that_of_the_list(rows, cols, size):
    cls = TwoRec(rows, cols)
    assert cls.size == cls.listed().size == len(cls.listed().names) == size


@pytest.mark.parametrize(("rows", "cols"), [(1, 7), (6, 1), (2, 4), (3, 3), (4, 3), (4, 4)])
def test_the_learner_that_lists_nothing_equals_the_listed_one(rows, cols):
    rng, family = Random(rows), two_rec(rows, cols)
    listed = ot.Instance(family.cls.listed(), family.cls.sigma)
    for _ in range(60):
        target, current = family.cls.draw(rng), family.cls.draw(rng)
        game, plain = family.replace(target=target).game, listed.replace(target=target).game
        shown = mask_of(rng.sample(range(rows * cols), rng.randrange(rows * cols + 1)))
        assert game.errors(current) == plain.errors(current)
        assert sorted(game.favourites(current, shown)) == sorted(plain.favourites(current, shown))

        base, moves = shown & rng.getrandbits(64), game.learner.compiled(game)
        found = moves.ask(moves.key(current), base, game.everything)
        after = list(zip(moves.keys[:found].tolist(), from_array(moves.masks[3 : 2 * found + 3 : 2]), strict=True))
        for x in members(game.everything):
            favourites = [moves.name(key) for key, when in after if when >> x & 1]
            assert sorted(favourites) == sorted(plain.favourites(current, base | 1 << x))

        rivals = set(listed.cls.version_space(target, shown)) - {target}
        offered = set(family.cls.rivals(target, shown))
        assert offered <= rivals
        assert bool(offered) == bool(rivals)


@pytest.mark.parametrize(
    ("current", "candidate", "sigma"),
    [
        ("0,0-0,0+0,2-3,3", "0,0-0,0+0,2-3,3", 0),
        ("0,0-0,0+0,2-3,3", "0,2-3,3", 1),
        ("0,0-3,0+0,2-3,3", "0,0-3,3", 1),
        ("0,0-0,3+2,0-3,3", "0,0-3,3", 1),
        ("0,0-3,0+0,3-3,3", "0,0-3,3", 10),
        ("0,0-0,0+0,2-3,3", "0,0-0,0", 10),
        ("0,0-3,0+1,2-3,3", "1,2-3,3+2,0-3,0", 2),
        ("0,0-1,1", "2,2-3,3", 5),
        ("0,0-0,0", "0,0-0,0+0,2-0,2", 10),
    ],
)
def test_the_preference(current, candidate, sigma):
    assert TwoRec(4, 4).sigma(current, candidate) == sigma


@pytest.mark.parametrize("shown", [0, 0b11011])
def test_samples_are_uniform_on_the_version_space(shown):
    cls, rng = TwoRec(2, 3), Random(0)
    space = cls.listed().version_space("0,0-0,0", shown)
    counts = Counter(cls.sample("0,0-0,0", shown, rng) for _ in range(300 * len(space)))
    assert set(counts) == set(space)
    assert all(230 < count < 370 for count in counts.values())


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("0,0-0,0+1,1-1,1", "empty row or column"),
        ("0,0-4,0", "no rectangle on"),
        ("2,2-1,1", "no rectangle"),
        ("a", "write"),
    ],
)
def test_a_bad_name_is_refused_with_the_reason(name, reason):
    with pytest.raises(ot.InputError, match=reason):
        TwoRec(4, 4).resolve(name)


def test_names_have_one_spelling_and_instances_pickle():
    assert TwoRec(4, 4).resolve("0,2-3,3 + 0,0-0,0") == "0,0-0,0+0,2-3,3"
    assert pickle.loads(pickle.dumps(two_rec(4))).start == "0,0-0,0+0,2-3,3"


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (3, 4)])
def test_a_whole_row_of_the_preference(shape):
    cls, rng = TwoRec(*shape), Random(0)
    for current in (cls.draw(rng) for _ in range(25)):
        assert cls.sigma_row(current).tolist() == [cls.sigma(current, h) for h in cls.listed().hypotheses]


def test_rivals_that_are_no_neighbours_are_found():
    cls, rng, far = TwoRec(3, 4), Random(1), 0
    for _ in range(300):
        target, shown = cls.draw(rng), rng.getrandbits(12) | rng.getrandbits(12)
        rivals, offered = set(cls.listed().version_space(target, shown)) - {target}, set(cls.rivals(target, shown))
        assert offered <= rivals
        assert bool(offered) == bool(rivals)
        far += bool(offered - set(cls._neighbours(target)))
    assert far > 5


def test_listing_stops_with_the_budget(monkeypatch):
    monkeypatch.setattr(budget, "SHORT_LOOP", -1)
    cls = TwoRec(4, 4)
    with budget.on_budget(ot.Budget(0)), pytest.raises(ot.Stopped):
        cls.listed()
    assert cls.listed().size == 1050


def test_no_code_outside_the_family_tests_for_it():
    package = Path(ot.__file__).parent
    outside = [path for path in package.rglob("*.py") if "two_rec" not in path.parts]
    test = re.compile(r"isinstance\([^)]*TwoRec|\bis (not )?TwoRec")
    assert [str(path.relative_to(package)) for path in outside if test.search(path.read_text("utf-8"))] == []
