"""The Python API. It is a promise, so it stays small and shows nothing of the model behind it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from toolint.errors import ToolintError

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Its fields are those of a finding in `toolint check --format json`."""

    rule: str
    severity: Literal["error", "warning"]
    message: str
    help: str
    tool: str | None
    roles: tuple[str, ...]
    when: str | None
    suggestion: str | None
    file: str
    line: int
    column: int
    cell: int | None = None  # of a notebook; `line` then counts within it


@dataclass(frozen=True, kw_only=True)
class Result:
    """True when the check passed. `str()` gives the report as the command prints it."""

    ok: bool
    findings: tuple[Finding, ...]
    gaps: tuple[str, ...]  # what could not be checked
    _text: str = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text


def check(
    paths: _Path | Iterable[_Path] = ".", *, select: Sequence[str] | None = None, ignore: Sequence[str] = ()
) -> Result:
    """Lints as `toolint check` does. Raises ToolintError where that exits 2, also when no role is found."""
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    return _check(listed, None, select=select, ignore=ignore)


def check_request(
    body: Mapping[str, Any],
    *,
    context: int | None = None,
    select: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
) -> Result:
    """Lints the body of one request to a model, in any wire format. `context` is the tokens that it is served."""
    import json
    from tempfile import TemporaryDirectory

    try:
        text = json.dumps(dict(body), indent=1, default=_plain)
    except (TypeError, ValueError) as error:
        raise ToolintError(f"The request can't be written as JSON: {error}") from error
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "request.json").write_text(text, encoding="utf-8")
        (folder / "toolint.toml").touch()  # so that no config above the temporary folder applies
        return _check(["request.json"], folder, select=select, ignore=ignore, context=context)


def check_submission(messages: Iterable[Any] | Mapping[str, Any], *, workspace: _Path | None = None) -> Result:
    """Judges the model's last message against the run before it. `str()` of a refusal tells the model what to do next.

    `messages` are in any wire format, or a whole request with its tools. Files are looked for only in `workspace`.
    """
    from toolint.audit.submission import REFUSED, objections_to
    from toolint.safety.escapes import safe

    if workspace is not None and not os.path.isdir(workspace):
        raise ToolintError(f"There is no folder `{os.fspath(workspace)}`.")
    found = objections_to(*_conversation(messages), None if workspace is None else Path(workspace).resolve())
    findings = tuple(
        Finding(
            rule=each.rule,
            severity="error",
            message=safe(each.fact),
            help=safe(each.next_step),
            tool=each.tool,
            roles=(),
            when=None,
            suggestion=None,
            file="",
            line=each.position,
            column=1,
        )
        for each in found
    )
    lines = [REFUSED, *(f"- {each.message} {each.help}" for each in findings)] if findings else ["Accepted."]
    return Result(ok=not findings, findings=findings, gaps=(), _text="\n".join(lines))


def _conversation(given: Iterable[Any] | Mapping[str, Any]) -> tuple[list[Any], list[str]]:
    """The messages as plain data, and the names of the tools if there is a list of them."""
    import json

    from toolint.wire.definitions import name_of
    from toolint.wire.requests import conversation
    from toolint.wire.tool_lists import tool_entries

    try:
        data = json.loads(json.dumps(dict(given) if isinstance(given, Mapping) else list(given), default=_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolintError(f"The messages can't be written as JSON: {error}") from error
    if isinstance(data, list):
        return data, []
    return list(conversation(data)), [name for tool in tool_entries(data) if (name := name_of(tool))]


def _plain(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.model_dump(mode="json", exclude_none=True)  # an SDK's own message or tool


def _check(paths: Sequence[_Path], cwd: Path | None, **options: Any) -> Result:
    import json

    import click

    from toolint.report import json as json_report
    from toolint.report import text
    from toolint.report.parts.summary import failure_text
    from toolint.run.check import check_paths
    from toolint.run.options import Options
    from toolint.safety.escapes import safe
    from toolint.safety.masking import masked

    report = check_paths(paths, Options(**options), cwd=cwd)
    if report.survey.failures:
        raise ToolintError(safe(" ".join(failure_text(each, report.survey) for each in report.survey.failures)))
    if not report.survey.roles:
        causes = "".join(f" {fault.file}: {fault.reason}." for fault in report.survey.faults)
        raise ToolintError(f"No role was found in {', '.join(map(str, paths))}, so nothing was checked.{causes}")
    output = json.loads(json_report.findings(report))
    fields = [{"cell": None} | each | {"roles": tuple(each["roles"])} for each in output["findings"]]
    findings = (Finding(**{name: each[name] for name in Finding.__dataclass_fields__}) for each in fields)
    gaps = (f"{report.survey.file_and_line(gap.span)}: {masked(gap.reason)}" for _, gap in report.survey.gaps)
    shown = click.unstyle(text.findings(report))
    return Result(ok=not report.failed, findings=tuple(findings), gaps=tuple(gaps), _text=shown)
