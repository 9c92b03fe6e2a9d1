import re
from pathlib import Path

import pytest

from optteach.rules.source import load_family

PAGE = Path(__file__).parents[2] / "docs" / "proving.md"


@pytest.fixture
def shop_file(tmp_path, monkeypatch):
    """The manual's shop.py, in the working folder."""
    monkeypatch.chdir(tmp_path)
    code = re.search(r"^```python.*?\n(.*?)^```$", PAGE.read_text("utf-8"), re.MULTILINE | re.DOTALL)[1]
    Path("shop.py").write_text(code, "utf-8")
    return Path("shop.py")


@pytest.fixture
def shop(shop_file):
    return load_family("shop.py:Shop")
