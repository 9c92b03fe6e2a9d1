import pytest

import optteach as ot


@pytest.fixture
def read(tmp_path):
    def load(content, suffix=".csv", **options):
        (tmp_path / f"table{suffix}").write_text(content, "utf-8", newline="")
        return ot.load(tmp_path / f"table{suffix}", **options).cls

    return load
