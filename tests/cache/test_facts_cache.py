"""The index's facts are kept from one check to the next, and never change what a check says."""

import json

import pytest

from shops import shop
from support import run, write
from toolint.index import sources

HOOK = "from kit import KIT\nfrom shop_tools import issue_refund\ndef on_start():\n    {}\n"
PROJECT = shop(
    """
    from kit import KIT
    def build():
        return Agent(name="a", instructions=open("prompt.md").read(), tools=KIT)
    """,
    {
        "kit.py": "from shop_tools import find_order\nKIT = [find_order]\n",
        "hook.py": HOOK.format("KIT.count(issue_refund) == KIT[0]"),
        "prompt.md": "Call `issue_refund` to pay back.\n",
    },
)
HIDDEN = [("hidden-tool", "issue_refund")]


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", PROJECT)


@pytest.fixture
def check(project, monkeypatch):
    """Holds a check to one without the cache. Returns its findings, and the code whose facts it had to gather."""
    gathered, real = [], sources.facts_of
    monkeypatch.setattr(sources, "facts_of", lambda outline: gathered.append(outline.source) or real(outline))

    def checked(edits=None):
        write(project, edits or {})
        with (project / "prompt.md").open("a") as prompt:  # or else the whole outcome would be reused
            prompt.write("\n")
        arguments = ("check", "--format", "json", "--select", "hidden-tool,unknown-tool,unreadable-file")
        fresh = run(project, *arguments, "--no-cache")
        gathered.clear()
        got = run(project, *arguments)
        assert (got.exit_code, got.stdout, got.stderr) == (fresh.exit_code, fresh.stdout, fresh.stderr)
        return [(each["rule"], each["tool"]) for each in json.loads(got.stdout)["findings"]], list(gathered)

    return checked


def entry(results):
    (found,) = results.glob("*.facts")
    return found


def test_a_second_check_gathers_no_facts(check):
    findings, gathered = check()
    assert findings == HIDDEN and len(gathered) == 4
    assert check() == (HIDDEN, [])


def test_an_edit_is_seen_and_costs_only_its_own_file(check):
    check()
    findings, gathered = check({"hook.py": HOOK.format("KIT.append(issue_refund)")})
    assert findings == [] and len(gathered) == 1 and "KIT.append" in gathered[0]
    assert check({"hook.py": PROJECT["hook.py"]}) == (HIDDEN, [])


def test_a_body_that_moved_is_read_from_its_new_lines(check):
    check()
    assert check({"main.py": "# One.\n# Two.\n" + PROJECT["main.py"]})[0] == check()[0] == HIDDEN


def test_a_file_that_breaks_is_reported_each_time(check):
    check()
    broken = {"main.py": PROJECT["main.py"].replace("tools=KIT)", "tools=KIT")}
    assert check(broken)[0] == check()[0] == [("unreadable-file", None)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda _: b"",
        lambda _: b"[]",
        lambda _: b"\xff\xfe",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"Agent", b"Agony"),
    ],
)
def test_a_spoilt_entry_is_replaced(check, results, spoil):
    check()
    file = entry(results)
    assert spoil(file.read_bytes()) != file.read_bytes()
    file.write_bytes(spoil(file.read_bytes()))
    findings, gathered = check()
    assert findings == HIDDEN and len(gathered) == 4
    assert check() == (HIDDEN, [])


def test_it_holds_no_string_or_comment_of_the_source(check, results):
    secrets = '''
@route("swordfish")
def sign_in(door="swordfish") -> "swordfish":
    """swordfish"""
    KEYS["swordfish"].open("swordfish", word=f"swordfish{door}").field = b"swordfish"  # swordfish
    return "swordfish".join({"name": "swordfish", "description": "swordfish", "parameters": 9081726354})
'''
    check({"kit.py": PROJECT["kit.py"] + secrets})
    stored = entry(results).read_text()
    assert "sign_in" in stored and "swordfish" not in stored and "9081726354" not in stored


def test_no_cache_stores_nothing(project, results):
    assert run(project, "check", "--no-cache").exit_code == 1
    assert not list(results.glob("*"))
