import inspect
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import request, run, write
from toolint.project import scans
from toolint.project.files import Files
from toolint.project.layout import Layout
from toolint.run.cache import entries, folder, outcomes, scopes, stamp
from toolint.run.check import check_paths

AGENT = '''
from pathlib import Path
from agents import Agent, function_tool
from names import EXTRA

@function_tool
def find_order(number: str) -> str:
    """Finds an order."""

def build(tools=()):
    return Agent(name="shop", instructions=Path("prompt.md").read_text() + EXTRA, tools=[find_order, *tools])

agent = build()
'''
GOOD, BAD = "Call the `find_order` tool first.\n", "Call the `find_ordex` tool first.\n"
PROJECT = {"agent.py": AGENT, "prompt.md": BAD, "names.py": "EXTRA = ''\n", "other.py": "x = 1\n"}
SECOND = "from agents import Agent\nAgent(name='b', instructions='Call the `ship_it` tool.')\n"
VERSIONS = {
    "agent.py": [AGENT, AGENT.replace("find_order", "find_ordex"), AGENT + "(", "\n\n" + AGENT],
    "prompt.md": [GOOD, BAD, "<!-- toolint: ignore[unknown-tool] -->\n" + BAD, b"\xff", None],
    "names.py": ["EXTRA = ''\n", "EXTRA = 'Use the `pay_now` tool.'\n", None],
    "other.py": [
        *(f"x = {number}\n" for number in range(4)),
        SECOND,
        "x = 1  # toolint: ignore[unknown-tool]\n",
        "from agent import build\nfrom elsewhere import more\nbuild(more)\n",
        "SYSTEM_PROMPT = 'You help. Always call the `find_orders` tool before you answer a customer.'\n",
        "def find_orders(): ...\n",
        None,
    ],
    "prompts/system.md": ["You help. Call the `find_orders` tool.\n", None],
    "sub/saved.json": [request("Call the `pay_now` tool.", "pay_later"), "{}", None],
    "toolint.toml": ['ignore = ["unknown-tool"]\n', 'exclude = ["other.py"]\n', None, None],
    ".gitignore": ["sub/\n", "other.py\n", None],
}


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", PROJECT)


@pytest.fixture
def is_hit(project, monkeypatch):
    """Runs a check, holds it to one without the cache, and says whether the work was spared."""
    calls, real = [], check_paths
    monkeypatch.setattr("toolint.run.check.check_paths", lambda *args, **named: calls.append(1) or real(*args, **named))

    def check(*arguments, env=None, inside=""):
        fresh = run(project / inside, "check", "--no-cache", *arguments, env=env)
        calls.clear()
        got = run(project / inside, "check", *arguments, env=env)
        assert (got.exit_code, got.stdout, got.stderr) == (fresh.exit_code, fresh.stdout, fresh.stderr)
        return not calls

    return check


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_never_change_the_findings(project, is_hit, seed):
    rng, hits = random.Random(seed), []
    for _ in range(30):
        name = rng.choice([*VERSIONS, *["other.py"] * 6])
        if (content := rng.choice(VERSIONS[name])) is None:
            (project / name).unlink(missing_ok=True)
        else:
            write(project, {name: content})
            os.utime(project / name, (0, 0))  # times prove nothing
        hits.append(is_hit(*rng.choice([(), (), ("--format", "json")])))
    assert set(hits) == {True, False}


@pytest.mark.parametrize("edited", VERSIONS["other.py"][:-1])
def test_a_file_that_was_only_scanned_counts_by_its_answers(project, is_hit, edited):
    assert not is_hit()
    write(project, {"other.py": edited})
    assert is_hit() == (not any(sign in edited for sign in ("import", "toolint", "SYSTEM_PROMPT")))


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_new_file_only_changes_the_count(project, is_hit, form):
    is_hit("--format", form)
    write(project, {"more/helper.py": "def double(x):\n    return 2 * x\n", "NOTES.md": "Words.\n", "logo.png": b"\0"})
    assert is_hit("--format", form)
    write(project, {"late.py": "x = 1  # toolint: ignore[unknown-tool]\n"})
    assert not is_hit("--format", form)


def test_a_file_that_was_missing_is_a_dependency(project, tmp_path):
    files = Files(project)
    assert not files.is_readable("deep/a.md")
    entries.save(entry := tmp_path / "entry", "key", entries.inputs_of(files), "result")
    assert entries.load(entry, "key", Layout(Files(project), [""])).result == "result"
    write(project, {"deep/a.md": ""})
    assert entries.load(entry, "key", Layout(Files(project), [""])) is None


def test_every_scan_can_be_asked_again():
    functions = {name: each for name, each in vars(scans).items() if inspect.isfunction(each)}
    functions = {name: each for name, each in functions.items() if each.__module__.startswith("toolint.")}
    functions = {name: each for name, each in functions.items() if not name.startswith("_")}
    helpers = {"for_signs": scans.for_signs, "word_offsets": scans.word_offsets}
    assert functions == {**scans.SCANS, **scans.SPLITTERS, **helpers}


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif", "gitlab"])
def test_a_second_run_is_a_hit_in_any_colour(is_hit, form):
    assert not is_hit("--format", form)
    assert is_hit("--format", form)
    assert is_hit("--format", form, env={"FORCE_COLOR": "1"})


def test_options_and_the_working_directory_are_part_of_the_key(project, is_hit):
    (project / "sub").mkdir()
    assert [is_hit(), is_hit("--ignore", "unknown-tool"), is_hit("agent.py"), is_hit("..", inside="sub")] == [False] * 4
    assert is_hit()


def test_variables_count_by_name_and_no_value_is_stored(tmp_path, is_hit, results):
    assert [is_hit("--env", env={"SHOP_KEY": value}) for value in ("hunter2", "other", "")] == [False, True, False]
    named = tmp_path / "deploy.env"
    named.write_text("SHOP_KEY=hunter2\n")
    assert [is_hit("--env-file", str(named)) for _ in range(2)] == [False, True]
    assert not any(b"hunter2" in file.read_bytes() for file in results.iterdir())
    named.write_text("")
    assert not is_hit("--env-file", str(named))


def test_a_changed_baseline_is_seen(project, is_hit):
    run(project, "check", "--write-baseline", "../known.json")
    assert [is_hit("--baseline", "../known.json") for _ in range(2)] == [False, True]
    known = project.parent / "known.json"
    known.write_text(json.dumps(json.loads(known.read_text()) | {"findings": []}))
    assert not is_hit("--baseline", "../known.json")


def test_another_build_starts_afresh(is_hit, monkeypatch, tmp_path):
    source = write(tmp_path / "source", {"some_package/__init__.py": "", "some_package/words.toml": "a = 1"})
    monkeypatch.syspath_prepend(source)
    monkeypatch.setattr(stamp, "_PACKAGES", ("some_package",))
    for module in (outcomes, scopes):
        monkeypatch.setattr(module, "build_stamp", stamp.build_stamp.__wrapped__)
    assert [is_hit(), is_hit()] == [False, True]
    write(source, {"some_package/words.toml": "a = 12"})
    assert not is_hit()


@pytest.mark.parametrize("command", ["check", "show"])
def test_the_cache_can_be_left_alone(project, results, command):
    run(project, command, "--no-cache")
    assert not results.exists()


@pytest.mark.parametrize("flags", [["--fix"], ["--diff"], ["--download"], ["--write-baseline", "b.json"]])
def test_a_run_that_does_more_than_print_stores_no_output(project, results, flags):
    run(project, "check", *flags)
    assert list(results.glob("*.scope")) and not list(results.glob("*.outcome"))


def test_a_step_summary_is_written_every_time(tmp_path, is_hit):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    assert [is_hit(env=env), is_hit(env=env)] == [False, False]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"sealed":"', b'"sealed":"AAAA'),
        lambda data: data.replace(b'"version": 2', b'"version": 1'),
        *(lambda _, junk=junk: junk for junk in (b"", b"[]", b"null", b"\xff\0", b"[" * 100_000)),
    ],
)
def test_a_spoilt_entry_is_replaced(is_hit, results, spoil):
    is_hit()
    for entry in results.iterdir():
        entry.write_bytes(spoil(entry.read_bytes()))
    assert [is_hit(), is_hit()] == [False, True]


def test_a_folder_in_the_project_or_reached_through_it_is_not_used(project, tmp_path, is_hit):
    (tmp_path / "elsewhere").mkdir()
    (project / "link").symlink_to(tmp_path / "elsewhere")
    for name in (".cache", "link"):
        assert not any(is_hit(env={"XDG_CACHE_HOME": str(project / name)}) for _ in range(2))
        assert not (project / name / "toolint").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its cache folder from HOME")
@pytest.mark.parametrize("chosen", ["", "relative"])
def test_without_an_absolute_xdg_cache_home_the_platforms_folder_is_used(is_hit, tmp_path, chosen):
    env = {"XDG_CACHE_HOME": chosen, "HOME": str(tmp_path / "user")}
    assert [is_hit(env=env), is_hit(env=env)] == [False, True]
    default = "Library/Caches" if sys.platform == "darwin" else ".cache"
    assert any((tmp_path / "user" / default / "toolint/results").iterdir())


def test_entries_are_private_and_a_shared_or_blocked_folder_is_not_used(is_hit, results):
    is_hit()
    assert [each.stat().st_mode & 0o777 for each in (results, *results.iterdir())] == [0o700, *[0o600] * 5]
    results.chmod(0o777)
    assert not is_hit()
    shutil.rmtree(results)
    results.write_text("")
    assert not is_hit()


@pytest.mark.parametrize(("limit", "value"), [("MAX_ENTRIES", 4), ("MAX_BYTES", 4800)])
def test_the_least_recently_used_entries_go(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(folder, limit, value)
    for number in range(8):
        folder.save(tmp_path / f"{number}.json", "key", {"output": "x" * 1000})
        os.utime(tmp_path / f"{number}.json", (number, number))
        folder.note_use(tmp_path / "0.json")
        folder.trim(tmp_path)
    assert sorted(file.stem for file in tmp_path.iterdir()) == ["0", "5", "6", "7"]


def test_runs_at_once_see_only_whole_entries(tmp_path):
    def save_and_load(number):
        folder.save(tmp_path / "a.json", "key", {"output": str(number) * 100_000})
        return folder.load(tmp_path / "a.json", "key")

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(save_and_load, range(40)))
    assert [file.name for file in tmp_path.iterdir()] == ["a.json"]


def test_a_hit_imports_no_reader_evaluator_or_rule(project):
    command = [sys.executable, "-X", "importtime", "-m", "toolint", "check"]
    first, second = (subprocess.run(command, cwd=project, capture_output=True, text=True) for _ in range(2))
    assert (second.returncode, second.stdout) == (1, first.stdout)
    for heavy in ("toolint.readers", "toolint.evaluate", "toolint.analysis", "toolint_rules", "toolint.model.host"):
        assert heavy in first.stderr
        assert heavy not in second.stderr
