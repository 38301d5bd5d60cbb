import json

import pytest

from support import request, run, write
from toolint import __version__
from toolint.run.rules import rules_of_check

CLEAN = {"shop.json": request("Call `find_orders`.", "find_orders")}
BROKEN = {"shop.json": request("Call `find_order`.", "find_orders")}


@pytest.mark.parametrize("form", ["text", "json", "github"])
@pytest.mark.parametrize(("files", "code"), [(CLEAN, 0), (BROKEN, 1), ({"a.py": "print(1)"}, 2), ({}, 2)])
def test_exit_codes(tmp_path, files, code, form):
    result = run(tmp_path, "check", "--format", form, files=files)
    assert result.exit_code == code
    assert ("No agent role was found" in result.stderr) == (code == 2)


def test_check_as_json(tmp_path):
    output = json.loads(run(tmp_path, "check", "--format=json", files=BROKEN).stdout)
    [finding] = output.pop("findings")
    assert output == {"version": 1, "checked": {"files": 1, "roles": 1, "tools": 1}, "gaps": []}
    assert all("find_order" in finding.pop(key) for key in ("message", "help"))
    assert {tuple(related) for related in finding.pop("related")} == {("file", "line", "column", "label")}
    assert finding == {
        "rule": "unknown-tool", "severity": "error", "tool": "find_order", "roles": ["shop"], "when": None,
        "suggestion": "find_orders", "file": "shop.json", "line": 6, "column": 22, "end_line": 6, "end_column": 32,
    }  # fmt: skip


def test_paths_are_relative_to_the_working_directory(tmp_path):
    write(tmp_path, {"app/shop.json": BROKEN["shop.json"], "docs/index.md": ""})

    def output(command, form):
        return run(tmp_path / "docs", command, "../app", "--format", form).stdout

    assert json.loads(output("check", "json"))["findings"][0]["file"] == "../app/shop.json"
    assert json.loads(output("show", "json"))["roles"][0]["id"] == "../app/shop.json:shop"
    assert "--> ../app/shop.json:6:22" in output("check", "text")
    assert output("check", "github").startswith("::error file=app/shop.json,")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--ignore", "hidden-tool, unknown-tool"], 0),
        (["--select", "hidden-tool"], 0),
        (["--select", "hidden-tool", "--select", "unknown-tool"], 1),
        (["--select", "hidden-tool", "--extend-select=unknown-tool"], 1),
    ],
)
def test_rule_options(tmp_path, arguments, code):
    assert run(tmp_path, "check", *arguments, files=BROKEN).exit_code == code


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--select", "unknown_tool"], "Did you mean `unknown-tool`?"),
        (["check", "--ignore", "zzz"], "There is no rule `zzz`. Choose from: "),
        (["check", "--select", ""], "name at least one rule"),
        (["check", "--format", "xml"], "'xml' is not one of"),
        (["check", "gone/"], "There is no file or folder `gone/`."),
        (["chek"], "Did you mean `check`?"),
        (["explain", "hiden-tool"], "Did you mean `hidden-tool`?"),
        (["show", "--role", "shops"], "Did you mean `shop`?"),
    ],
)
def test_bad_usage_exits_2(tmp_path, arguments, message):
    result = run(tmp_path, *arguments, files=CLEAN)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_crash_exits_2_with_a_traceback_only_on_request(tmp_path, monkeypatch, debug):
    monkeypatch.setattr("toolint.readers.pipeline.read_scope", lambda *_: 1 / 0)
    result = run(tmp_path, "check", files=CLEAN, env={"TOOLINT_DEBUG": debug})
    assert (result.exit_code, "ZeroDivisionError" in result.stderr) == (2, True)
    assert ("Traceback" in result.stderr) == bool(debug)


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)]
)
def test_colour(tmp_path, env, coloured):
    assert ("\x1b[" in run(tmp_path, "check", files=BROKEN, env=env).stdout) == coloured


def test_show_as_json(tmp_path):
    [role] = json.loads(run(tmp_path, "show", "--format", "json", files=CLEAN).stdout)["roles"]
    [tool] = role["tools"]
    assert [role[key] for key in ("id", "name", "file", "model", "complete", "prompt")] == [
        "shop.json:shop", "shop", "shop.json", "gpt-4.1", True, "Call `find_orders`.",
    ]  # fmt: skip
    assert [tool[key] for key in ("name", "description", "exposure", "when")] == [
        "find_orders",
        "Looks in the find_orders ledger.",
        "visible",
        None,
    ]


@pytest.mark.parametrize("wanted", ["shop", "shop.json:shop"])
def test_show_picks_a_role_by_name_or_id(tmp_path, wanted):
    result = run(tmp_path, "show", "--role", wanted, files={**CLEAN, "other.json": request("Be brief.", "ping")})
    assert (result.exit_code, "| Call `find_orders`." in result.stdout, "other" in result.stdout) == (0, True, False)


def test_explain(tmp_path):
    listing = run(tmp_path, "explain").stdout
    for rule in rules_of_check():
        assert rule.summary in listing
        assert rule.docs in run(tmp_path, "explain", rule.name).stdout


def test_version_and_help(tmp_path):
    assert run(tmp_path, "--version").stdout == f"toolint {__version__}\n"
    assert all(f"\n  {command} " in run(tmp_path, "-h").stdout for command in ("check", "show", "explain"))


@pytest.mark.parametrize("config", ['exclude = ["{}"]', '[per-path-ignores]\n"{}" = ["unknown-tool"]'])
def test_a_configured_pattern_that_could_not_be_used_is_refused(tmp_path, config):
    result = run(tmp_path, "check", files={"toolint.toml": config.format("*a*b*c*d*e.py")})
    assert result.exit_code == 2
    assert "at most 3 wildcards" in result.stderr
