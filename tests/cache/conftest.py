import pytest


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """The folder of a cache that only this test uses."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    return tmp_path / "home/toolint/results"
