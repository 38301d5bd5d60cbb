"""Runs the scripts of `action.yml` as a runner does, against the installed command."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from scratch import COMMAND, Repo
from support import request

TOP = Path(__file__).parent.parent
ACTION = yaml.safe_load((TOP / "action.yml").read_text())
CI_GUIDE = (TOP / "docs/guide/ci.md").read_text("utf-8")
RECIPES = [yaml.safe_load(text) for text in re.findall(r"(?s)```yaml\n(.*?)```", CI_GUIDE)]
CLEAN = request("Call `find_orders`.", "find_orders")
BROKEN = request("Call `find_order`.", "find_orders")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo", {"good/shop.json": CLEAN, "bad one/shop.json": BROKEN})


def run_action(repo, step_id="check", base="", head="", **inputs):
    [step] = [step for step in ACTION["runs"]["steps"] if step["id"] == step_id]
    values = {
        f"inputs.{name}": inputs.get(name.replace("-", "_"), it["default"]) for name, it in ACTION["inputs"].items()
    }
    values["steps.install.outputs.command"] = str(COMMAND)
    values |= {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": head}

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: values[match[1]], text)

    env = {name: filled(value) for name, value in step["env"].items()}
    env |= {"PATH": os.environ["PATH"], "GITHUB_STEP_SUMMARY": str(repo.folder.parent / "summary.md")}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    cwd = repo.folder / filled(step["working-directory"])
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")


def test_no_expression_is_pasted_into_a_script():
    assert [step["id"] for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


@pytest.mark.parametrize(
    ("inputs", "code"),
    [
        ({}, 1),
        ({"paths": "good"}, 0),
        ({"paths": "good\n\nbad one\n"}, 1),
        ({"working_directory": "bad one"}, 1),
        ({"args": "--fail-on error\n--ignore unknown-tool"}, 0),
    ],
)
def test_the_step_annotates_summarises_and_ends_with_the_verdict(repo, inputs, code):
    result = run_action(repo, **inputs)
    assert (result.returncode, result.stderr) == (code, "")
    assert result.stdout.count("::error file=bad one/shop.json,") == code
    assert (repo.folder.parent / "summary.md").read_text().count("<td>unknown-tool</td>") == code


def test_since_narrows_the_annotations_but_not_the_sarif(repo):
    repo.commit()
    repo.write({"good/shop.json": BROKEN})
    result = run_action(repo, since="HEAD", sarif_file="out/a b.sarif")
    assert (result.returncode, re.findall("::error file=(.*?),", result.stdout)) == (1, ["good/shop.json"])
    assert len(json.loads((repo.folder / "out/a b.sarif").read_text())["runs"][0]["results"]) == 2


@pytest.mark.parametrize(
    ("name", "value"), [("paths", "$(touch made)"), ("paths", "--help"), ("args", "g*"), ("since", "a; touch made")]
)
def test_an_input_stays_data_and_a_failed_run_writes_no_sarif(repo, name, value):
    repo.commit()
    result = run_action(repo, sarif_file="out.sarif", **{name: value})
    assert (result.returncode, value in result.stderr) == (2, True)
    assert repo.git("status", "--porcelain") == ""


def summary(repo):
    return (repo.folder.parent / "summary.md").read_text()


def pull_request(repo):
    """The branch gives `good` a shell while `main` gives `bad one` a map. `merged` is what GitHub makes of the two."""
    repo.commit()
    shas = {"base": repo.git("rev-parse", "HEAD").strip()}
    repo.git("checkout", "-q", "-b", "branch")
    repo.write({"good/shop.json": request("Call `find_orders`.", "find_orders", "run_shell")})
    repo.commit()
    shas["head"] = repo.git("rev-parse", "HEAD").strip()
    repo.git("checkout", "-q", "main")
    repo.write({"bad one/shop.json": request("Call `find_order`.", "find_orders", "draw_map")})
    repo.commit()
    repo.git("checkout", "-q", "-b", "merged")
    repo.git("-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "-q", "-m", "a\n\nparent b", "branch")
    return shas


def clone(repo, *options):
    folder = repo.folder.parent / "clone"
    repo.git("clone", "-q", *options, repo.folder.as_uri(), str(folder))
    return Repo(folder)


@pytest.mark.parametrize("options", [["--depth=1"], [], ["--branch=branch"]], ids=["default", "whole", "head"])
def test_the_summary_has_the_changes_of_the_pull_request_and_not_those_of_its_target(repo, options):
    shas = pull_request(repo)
    checkout = clone(repo, *options)
    assert run_action(checkout, "changes", **shas).returncode == 0
    assert "+ gains run_shell" in summary(repo)
    assert "draw_map" not in summary(repo)
    assert checkout.git("rev-parse", "--is-shallow-repository").strip() == str("--depth=1" in options).lower()


def test_the_changes_follow_since_and_the_paths(repo):
    shas = pull_request(repo)
    assert run_action(repo, "changes", since=shas["base"], paths="bad one\n", **shas).returncode == 0
    assert ("gains draw_map" in summary(repo), "run_shell" in summary(repo)) == (True, False)


@pytest.mark.parametrize("trouble", ["no remote", "no merge base", "no repository"])
def test_a_base_that_is_out_of_reach_is_said_and_fails_nothing(repo, trouble):
    shas = pull_request(repo)
    checkout = clone(repo, "--depth=1", *["--branch=branch"] * (trouble == "no merge base"))
    checkout.git("remote", "remove", "origin")
    if trouble == "no repository":
        (checkout.folder / ".git" / "HEAD").unlink()
    result = run_action(checkout, "changes", **shas)
    assert (result.returncode, "fetch-depth: 0" in result.stdout + result.stderr) == (0, True)
    assert summary(repo).strip().startswith("toolint could not work out")


@pytest.mark.parametrize("inputs", [{"since": "a; touch made"}, {"since": "HEAD", "paths": "$(touch made)\n--help"}])
def test_an_input_stays_data_for_the_changes_too(repo, inputs):
    repo.commit()
    result = run_action(repo, "changes", **inputs)
    assert (result.returncode, "touch made" in result.stderr, "touch" in summary(repo)) == (0, True, False)
    assert repo.git("status", "--porcelain") == ""


def test_the_changes_come_after_findings_and_never_fail_the_job():
    step = ACTION["runs"]["steps"][-1]
    assert (step["id"], step["continue-on-error"], "!cancelled()" in step["if"]) == ("changes", True, True)


def test_the_github_recipes_use_only_the_actions_inputs():
    steps = [step for recipe in RECIPES for job in recipe.get("jobs", {}).values() for step in job["steps"]]
    used = {name for step in steps if step.get("uses") == "OWNER/REPOSITORY@COMMIT" for name in step["with"]}
    assert set() < used <= set(ACTION["inputs"])


def test_the_gitlab_recipe_writes_the_report_that_it_declares(repo):
    [job] = [recipe["toolint"] for recipe in RECIPES if "toolint" in recipe]
    env = {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    assert subprocess.run(["bash", "-c", job["script"][-1]], cwd=repo.folder, env=env).returncode == 1
    [entry] = json.loads((repo.folder / job["artifacts"]["reports"]["codequality"]).read_text())
    assert entry["location"]["path"] == "bad one/shop.json"
