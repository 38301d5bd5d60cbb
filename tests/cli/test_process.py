"""What shows only in a real process: its streams, its locale and its imports."""

import io
import os
import subprocess
import sys
import threading

import pytest

from support import request, write
from toolint.cli import console

BROKEN = {"a.json": request("请调用 `find_order` 工具。", "find_orders")}


def spawn(folder, *python_options, stdout=subprocess.PIPE, **env):
    command = [sys.executable, *python_options, "-m", "toolint", "check"]
    return subprocess.run(command, cwd=folder, env=os.environ | env, stdout=stdout, stderr=subprocess.PIPE, check=False)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_that_is_not_utf_8_still_gets_the_finding(tmp_path, encoding):
    done = spawn(write(tmp_path, BROKEN), PYTHONIOENCODING=encoding, LC_ALL="C")
    assert (done.returncode, done.stderr, b"error[unknown-tool]" in done.stdout) == (1, b"", True)


@pytest.mark.parametrize(("files", "code"), [(BROKEN, 1), ({"a.json": request("Be brief.", "ping")}, 0)])
def test_a_closed_pipe_keeps_the_exit_code_and_says_nothing(tmp_path, files, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = spawn(write(tmp_path, files), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_clean_run_imports_no_heavy_library(tmp_path):
    source = "from agents import Agent\nAgent(name='a', instructions='Be brief.')"
    done = spawn(write(tmp_path, {"a.py": source}), "-X", "importtime")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "click" in imported) == (0, True)
    assert imported & {"rich", "libcst", "yaml", "pathspec", "rapidfuzz"} == set()


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.named_the_file = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "[red]slow.py" in text:
            self.named_the_file.set()
        return super().write(text)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    return Terminal()


def test_a_long_run_shows_its_progress_on_a_terminal(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(console, "PROGRESS_AFTER_SECONDS", 0)
    with console.progress() as tell:
        tell("[red]slow.py")
        assert terminal.named_the_file.wait(30)


def test_a_short_run_shows_none(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(console, "PROGRESS_AFTER_SECONDS", 3600)
    with console.progress() as tell:
        tell("quick.py")
    assert terminal.getvalue() == ""
