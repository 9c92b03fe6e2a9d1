"""Truncated, malformed and oversized certificates."""

import pytest

import optteach as ot
from optteach.checker import reading


def test_a_step_with_too_many_hypotheses(monkeypatch):
    valid = ot.certify(ot.gap(ot.load("two-rec:3")))
    monkeypatch.setattr("optteach.checker.families.MAX_CANDIDATES", 3)
    with pytest.raises(reading.TooLarge, match="too many hypotheses"):
        ot.verify(valid)


def test_truncated_files(tmp_path):
    path = tmp_path / "proof.json"
    ot.certify(ot.gap(ot.load("two-rec:1x4")), path)
    text = path.read_bytes().rstrip()
    for length in range(0, len(text), 7):
        path.write_bytes(text[:length])
        with pytest.raises(ot.Rejected, match="no complete JSON"):
            ot.verify(path)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (b"[" * 200_000, "no complete JSON"),
        (b"9" * 200_000, "no complete JSON"),
        (b"\xff\x00\x80", "no complete JSON"),
        (b'{"value": 1, "value": 2}', "key twice"),
        (b"[]", "format is not"),
        (b'{"format": "optteach-certificate/3"}', "format is not"),
        (b'{"format": "optteach-certificate/1", "claims": []}', "no claims"),
    ],
    ids=range(7),
)
def test_files_that_are_no_certificate(text, reason, tmp_path):
    (tmp_path / "proof.json").write_bytes(text)
    with pytest.raises(ot.Rejected, match=reason):
        ot.verify(tmp_path / "proof.json")


def test_an_oversized_file(tmp_path):
    with (tmp_path / "proof.json").open("wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    with pytest.raises(reading.TooLarge, match="larger than 100,000,000 bytes"):
        ot.verify(tmp_path / "proof.json")
