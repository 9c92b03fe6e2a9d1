"""A stale, damaged or unwritable cache costs only a compilation. Each import of the sample is as in a new process."""

import importlib
import subprocess
import sys

import pytest

from optteach.jit import kernels

FILES = {
    "sample_parts": """
from typing import NamedTuple
from optteach.jit import inner

OFFSET, FACTOR, SHIFT, UNUSED = 1, 10, 0, 0

class Pair(NamedTuple):
    low: int
    high: int

@inner
def scaled(number):
    return FACTOR * number
""",
    "sample_kernel": """
import sample_parts
from sample_parts import OFFSET, Pair, scaled
from optteach.jit import kernel

@kernel
def value(pair):
    return scaled(pair.low) + OFFSET + sample_parts.SHIFT
""",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the sample afresh, and gives its answer and whether that was compiled anew."""
    monkeypatch.setattr(kernels, "_eager", True)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)

    def run():
        sample = importlib.import_module("sample_kernel")
        try:
            return sample.value(sample.Pair(low=2, high=3)), not sample.value.compiled().stats.cache_hits
        finally:
            for name in FILES:
                del sys.modules[name]

    return run


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1, 10, 0, 0", "5, 10, 0, 0", (25, True)),
        ("1, 10, 0, 0", "1, 20, 0, 0", (41, True)),
        ("1, 10, 0, 0", "1, 10, 7, 0", (28, True)),
        ("FACTOR * number", "FACTOR + number", (13, True)),
        ("low: int\n    high: int", "high: int\n    low: int", (21, True)),
        ("1, 10, 0, 0", "1, 10, 0, 9", (21, False)),
    ],
)
def test_a_kernel_is_compiled_again_just_if_an_edit_elsewhere_bears_on_it(start, tmp_path, old, new, expected):
    assert start() == (21, True)
    (tmp_path / "sample_parts.py").write_text(FILES["sample_parts"].replace(old, new))
    assert start() == expected


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_truncated_file_is_replaced(start, tmp_path, suffix):
    start()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert [start(), start()] == [(21, True), (21, False)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_file_that_cannot_be_written_is_done_without(start, tmp_path, suffix):
    start()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()
    assert start() == (21, True)


KEYS = """
import gc, importlib, pathlib, optteach
from optteach.jit import cache, kernels
root = pathlib.Path(optteach.__file__).parent
for file in sorted(root.rglob("*.py")):
    if "@kernel" in file.read_text("utf-8"):
        importlib.import_module(".".join(file.relative_to(root.parent).with_suffix("").parts))
each = [found for found in gc.get_objects() if type(found) is kernels.Kernel]
print(sorted(cache.fingerprint([(part.function, part.uses()) for part in one._reach()]) for one in each))
"""


def test_every_kernel_has_the_same_key_in_every_process():
    first, second = (subprocess.check_output([sys.executable, "-c", KEYS], text=True) for _ in range(2))
    assert first == second and first.count(",") > 20
