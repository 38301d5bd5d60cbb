"""A short run of `scripts/fuzz.py`, and what longer runs have broken."""

import importlib
from pathlib import Path

import pytest

from support import prompt, role


@pytest.fixture
def fuzz(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    return importlib.import_module("fuzz")


def test_damaged_examples_do_not_crash(fuzz, tmp_path):
    samples = fuzz.own_samples()
    cases = [fuzz.case(seed, samples) for seed in range(80)]
    assert sum(project not in samples for project, _ in cases) > 60
    assert cases[7] == fuzz.case(7, samples)
    for seed, (project, command) in enumerate(cases):
        trace = fuzz.crash(project, command, tmp_path / str(seed))
        assert not trace, f"seed {seed}\n{trace}"


def test_a_crash_is_seen(fuzz, tmp_path, monkeypatch):
    monkeypatch.setattr("toolint.readers.pipeline.read_scope", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in fuzz.crash({"a.py": b""}, ["check"], tmp_path)


@pytest.mark.parametrize("call", ["'a b'.split(None, N)", "'a,b'.rsplit(',', -N)"])
def test_a_number_too_large_for_a_builtin_leaves_a_hole(tmp_path, call):
    source = f"from agents import Agent\nN = {10**30}\nAgent(name='a', instructions='Be brief. ' + {call}[0])"
    assert prompt(role(tmp_path, {"a.py": source})).startswith("Be brief. {")
