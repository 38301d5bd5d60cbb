"""Writes a small project into a folder and runs toolint on it, in this process.

A project is a dict of path to content. Text is dedented and loses its first newline, so its first line is line 1;
bytes are written as they are.
"""

import json
from contextlib import chdir
from textwrap import dedent

from click.testing import CliRunner

from toolint.cli import cli
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.lookups import Index
from toolint.model import RoleKind
from toolint.project.files import Files
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.scope_paths import ScopePaths
from toolint.project.walk import ScopeFiles
from toolint.run.check import check_paths, survey_paths
from toolint.run.options import Options


def write(folder, files):
    """Also makes `folder` a git top level, so that nothing above it counts."""
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).removeprefix("\n").encode())
    return folder


def report(folder, files, *paths, **options):
    """The Report of a check. `options` are those of `api.Options`."""
    found = check_paths(paths, Options(**options), cwd=write(folder, files))
    assert not found.survey.failures
    return found


def findings(folder, files, *paths, **options):
    """The Findings. There must be a role, or else an empty list would prove nothing."""
    found = report(folder, files, *paths, **options)
    assert found.survey.roles or found.findings, "no role was found"
    return list(found.findings)


def flagged(folder, files, *paths, **options):
    """The rule and the tool of each finding, in the order of their places."""
    return [(finding.rule, finding.tool) for finding in findings(folder, files, *paths, **options)]


def roles(folder, files, *paths, **options):
    survey = survey_paths(paths, Options(**options), cwd=write(folder, files))
    assert not survey.failures
    return list(survey.roles)


def role(folder, files, name=None):
    """The only role, or the only one called `name`."""
    found = roles(folder, files)
    matching = [each for each in found if name == each.name or (name is None and each.kind is not RoleKind.SWEEP)]
    assert len(matching) == 1, [each.id for each in found]
    return matching[0]


def tool_names(role):
    return [offer.tool.name for offer in role.offers]


def prompt(role):
    """Every piece of every prompt, with each hole as `{label}`."""
    return "\n\n".join(each.text.shown() for each in role.prompts)


def spelling(folder, span):
    """The source text that a one-line span covers."""
    line = (folder / span.file).read_text(encoding="utf-8-sig").split("\n")[span.line - 1]
    return line[span.column - 1 : span.end_column - 1]


def run(folder, *arguments, files=None, env=None):
    """Runs the command line in `folder`. The result has `exit_code`, `stdout` and `stderr`."""
    if files is not None:
        write(folder, files)
    with chdir(folder):
        return CliRunner().invoke(cli, arguments, env=env, catch_exceptions=False)


def request(text, *tools):
    """A saved request whose system prompt is `text`, on line 6: the smallest file that holds a role."""
    body = {"model": "gpt-4.1", "messages": [{"role": "system", "content": text}]}
    body["tools"] = [
        {"type": "function", "function": {"name": name, "description": f"Looks in the {name} ledger."}}
        for name in tools
    ]
    return json.dumps(body, indent=1, ensure_ascii=False)


def interpreter(folder, limits=None):
    """One that knows no framework, for the tests of the evaluator itself."""
    files = Files(folder)
    return Interpreter(Layout(files, [""]), "", Index(files, ScopePaths(files, ScopeFiles("", ()))), [], Guard(limits))
