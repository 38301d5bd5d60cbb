import gc
import sys

import pytest

from support import findings, flagged, report, request, roles, run
from toolint.errors import ToolintError
from toolint.model import Fault, Offer, Origin, Problem, Prompt, Role, Scope, Severity, Span, Text, Tool
from toolint.project import limits
from toolint.rule import Rule
from toolint.run.rules import rules_of_check

CLEAN = request("Call `find_orders`.", "find_orders")
BROKEN = request("Call `find_order`.", "find_orders")


@pytest.fixture
def install(monkeypatch):
    """Replaces the rules with ones that report one problem on every role, at the top of `shared.md`."""

    def rule(name, severity, opt_in=False, **problems):
        def check(facts):
            yield Problem(f"About {facts.role.name}.", Span("shared.md"), "", **problems.get(facts.role.name, {}))

        return Rule(name, severity, "Docs.", opt_in, check_role=check)

    def replace_rules(**problems):
        made = [
            rule("loud", Severity.ERROR, **problems),
            rule("soft", Severity.WARNING),
            rule("extra", Severity.WARNING, opt_in=True),
        ]
        monkeypatch.setattr("toolint.run.rules.all_rules", lambda: {each.name: each for each in made})

    return replace_rules


@pytest.mark.parametrize(
    ("config", "options", "expected"),
    [
        ("", {}, ["loud", "soft"]),
        ("", {"extend_select": ["extra"]}, ["extra", "loud", "soft"]),
        ("", {"select": ["extra", "soft"], "ignore": ["soft"]}, ["extra"]),
        ('select = ["soft"]', {}, ["soft"]),
        ("select = []", {}, []),
        ('extend-select = ["extra"]\nignore = ["loud"]', {}, ["extra", "soft"]),
        ('extend-select = ["extra"]\nignore = ["loud"]', {"select": ["loud"]}, ["loud"]),
        ('ignore = ["loud"]', {"extend_select": ["loud"]}, ["loud", "soft"]),
    ],
)
def test_options_choose_rules_after_the_config(tmp_path, install, config, options, expected):
    install()
    assert [each.rule for each in findings(tmp_path, {"a.json": CLEAN, "toolint.toml": config}, **options)] == expected


@pytest.mark.parametrize(
    ("config", "flag", "code"),
    [
        ("", (), 0),
        ("", ("--fail-on", "warning"), 1),
        ('fail-on = "warning"', (), 1),
        ('fail-on = "warning"', ("--fail-on", "error"), 0),
    ],
)
def test_a_warning_fails_only_when_asked(tmp_path, install, config, flag, code):
    install()
    result = run(tmp_path, "check", "--select", "soft", *flag, files={"a.json": CLEAN, "toolint.toml": config})
    assert (result.exit_code, "warning[soft]" in result.stdout) == (code, True)


def test_roles_that_share_a_place_merge_at_the_worst_severity(tmp_path, install):
    install(a={"severity": Severity.WARNING}, b={"when": "KEY is unset"})
    [merged] = findings(tmp_path, dict.fromkeys(["a.json", "b.json", "c.json"], CLEAN), select=["loud"])
    assert (merged.roles, merged.severity, merged.when, merged.message) == (("a", "b", "c"), "error", None, "About c.")


def test_different_tools_at_one_place_stay_apart(tmp_path, install):
    install(a={"tool": "x"}, b={"tool": "y"})
    assert flagged(tmp_path, {"a.json": CLEAN, "b.json": CLEAN}, select=["loud"]) == [("loud", "x"), ("loud", "y")]


def given(monkeypatch, *made, faults=()):
    monkeypatch.setattr("toolint.readers.pipeline.read_scope", lambda *_: Scope("", made, faults=faults))


def written_in(file):
    return Text.written(Origin(Span(file), "plain", "Hello."))


def test_a_role_is_reported_when_it_is_defined_under_a_path_or_reads_a_file_there(tmp_path, monkeypatch):
    far = Span("far.py")
    given(
        monkeypatch,
        Role("defined", "test", Span("near/agent.py")),
        Role("prompted", "test", far, prompts=(Prompt(written_in("near/prompt.md")),)),
        Role("equipped", "test", far, offers=(Offer(Tool("t", Span("near/tools.py"))),)),
        Role("answered", "test", far, offers=(Offer(Tool("t", far, results=(written_in("near/errors.py"),))),)),
        Role("shaped", "test", far, reads=frozenset({"near/team.yaml"})),
        Role("stranger", "test", Span("nearby.py"), prompts=(Prompt(written_in("nearby/prompt.md")),)),
    )
    found = {role.name for role in roles(tmp_path, {"near/agent.py": ""}, "near")}
    assert found == {"defined", "prompted", "equipped", "answered", "shaped"}


def test_only_faults_that_concern_the_named_paths_are_reported(tmp_path, monkeypatch):
    faults = tuple(Fault(Span(file), file, "it is broken") for file in ("needed.py", "other.py"))
    given(monkeypatch, Role("a", "test", Span("near/a.py"), reads=frozenset({"needed.py"})), faults=faults)
    assert [each.span.file for each in findings(tmp_path, {"near/a.py": ""}, "near")] == ["needed.py"]


def test_role_ids_are_unique(tmp_path, monkeypatch):
    variants = ["", "", "2", "x", "x"]
    given(monkeypatch, *(Role("a", "test", Span("a.py", line), variant=each) for line, each in enumerate(variants, 1)))
    assert [role.id for role in roles(tmp_path, {"a.py": ""})] == [
        "a.py:a", "a.py:a#2", "a.py:a#2-2", "a.py:a#x", "a.py:a#x-2",
    ]  # fmt: skip


def test_a_role_in_an_excluded_file_is_dropped_even_when_it_is_imported(tmp_path, monkeypatch):
    given(monkeypatch, Role("old", "test", Span("legacy/a.py")), Role("new", "test", Span("a.py")))
    files = {"toolint.toml": 'exclude = ["legacy/"]', "legacy/a.py": "", "a.py": ""}
    assert [role.name for role in roles(tmp_path, files)] == ["new"]
    assert [role.name for role in roles(tmp_path, files, "legacy")] == ["old"]


def test_a_run_leaves_the_interpreter_as_it_found_it(tmp_path, monkeypatch):
    during = []

    def crash(*_):
        during.append((sys.getrecursionlimit(), gc.isenabled()))
        raise KeyError

    before = sys.getrecursionlimit()
    monkeypatch.setattr("toolint.readers.pipeline.read_scope", crash)
    with pytest.raises(KeyError):
        report(tmp_path, {"a.json": BROKEN})
    assert during == [(limits.RECURSION_LIMIT, False)]
    assert (sys.getrecursionlimit(), gc.isenabled()) == (before, True)


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(ToolintError, match="no file or folder `nowhere`"):
        report(tmp_path, {"a.json": CLEAN}, "a.json", "nowhere")


@pytest.mark.parametrize("rule", rules_of_check(), ids=lambda rule: rule.name)
def test_every_rule_is_documented_and_lives_in_the_file_of_its_name(rule):
    assert rule.summary.endswith(".")
    assert "## Why it matters" in rule.docs
    check = rule.check_role or rule.check_scope or rule.check_ignore
    assert check.__module__.endswith("." + rule.name.replace("-", "_"))
