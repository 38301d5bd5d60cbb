"""Wires an audit together: logs become a ledger, and the ledger, with the project if there is one, Findings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolint.analysis.facts import RoleFacts, ScopeFacts
from toolint.audit.calls.offered import Offered
from toolint.audit.facts import AuditFacts, log_span
from toolint.audit.focus import Focus
from toolint.audit.ledger import At, Episode, Ledger
from toolint.audit.logs.reading import log_files, read_logs
from toolint.audit.logs.requests import ROLE_NAME, Requests
from toolint.audit.quoting import passage, quoted
from toolint.audit.workspace import Workspace
from toolint.config.file import Config, Configs
from toolint.errors import ToolintError
from toolint.model import Finding, Note, Offer, Problem, Quote, Scope, Severity
from toolint.model.settings import Settings
from toolint.project.files import Files
from toolint.rule import Rule
from toolint.run.audit_result import Audit
from toolint.run.check import finding_of, survey_paths
from toolint.run.options import Options, Progress
from toolint.run.result import Report, Survey
from toolint.run.rules import rule_named, rules_of_audit, selected_rules
from toolint.run.suppression import Selection, without_ignored
from toolint.syntax.positions import SourceMap

_AROUND = 35  # characters on each side of a name in a logged request
_LEAST_LIKENESS = 75  # of 100, for a session's name


@dataclass(frozen=True)
class AuditOptions:
    project: str | None = None
    workspace: str | None = None
    session: str | None = None
    tool: str | None = None
    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    fail_on: Severity = Severity.ERROR


def audit(logs: Sequence[str], options: AuditOptions, progress: Progress = lambda _: None) -> Audit:
    """Raises ToolintError for a bad path, option or config."""
    for name in (*(options.select or ()), *options.ignore):
        rule_named(name)
    if options.workspace is not None and not os.path.isdir(options.workspace):
        raise ToolintError(f"There is no folder `{options.workspace}`.")
    cwd = Path.cwd().resolve()
    files = log_files(logs, cwd)
    survey = _survey(options.project, cwd, progress)
    focus = Focus(options.session, options.tool) if (options.session, options.tool) != (None, None) else None
    ledger = Ledger(wants_deliverables=options.workspace is not None, on_outcome=focus.see if focus else None)
    guard = ledger.crashes.guard
    with guard.contained("what the project tells of its tools"):
        _tell_of_project(ledger, survey)
    requests = read_logs(files, ledger, progress)
    is_all_read = bool(ledger.sessions) and not guard.failures
    if is_all_read and options.session is not None and options.session not in ledger.sessions:
        raise ToolintError(_no_such_session(options.session, ledger))

    tools = [tool for project in survey.projects for tool in project.tools]
    workspace = None if options.workspace is None else Workspace(Path(options.workspace).resolve())
    facts = AuditFacts(ledger, list(map(survey.facts, survey.roles)), tools, workspace)
    config = next((shared.config for shared in survey.shared.values()), Config())
    source_map = SourceMap(survey.files)
    findings = []
    for rule, problem in (*_of_runs(facts, config, options), *_of_requests(requests, facts, config, options)):
        if focus is None or focus.admits(problem):
            with guard.contained(f"the rule `{rule.name}`"):
                findings.append(replace(finding_of(rule, problem, (), source_map), fail_on=options.fail_on))
    survey = replace(survey, failures=tuple(dict.fromkeys((*survey.failures, *guard.failures))))
    return Audit(_report(survey, findings), facts, len(files) - len(ledger.duplicates), focus, requests.unchecked)


def _tell_of_project(ledger: Ledger, survey: Survey) -> None:
    """Its schemas, unless two tools share a name, and which of its tools search for others."""
    by_name: dict[str, list[Offer]] = {}
    for role in survey.roles:
        for offer in role.offers:
            by_name.setdefault(offer.tool.name, []).append(offer)
        for name in role.search.tools[:1] if role.search else ():
            ledger.tool(name).take_for_tool_search()
    offers = {
        name: first
        for name, (first, *others) in by_name.items()
        if first.tool.schema_is_complete and all(other.tool.schema == first.tool.schema for other in others)
    }
    ledger.defined = Offered(offers, is_complete=False, key=0)


def _no_such_session(name: str, ledger: Ledger) -> str:
    from rapidfuzz import process

    near = process.extractOne(name, ledger.sessions.keys(), score_cutoff=_LEAST_LIKENESS)
    advice = f"Did you mean `{near[0]}`?" if near else "`--format json` lists them under `by_session`."
    return f"There is no session `{name}`. {advice}"


def _survey(project: str | None, cwd: Path, progress: Progress) -> Survey:
    if project is None:
        return Survey(Files(cwd), cwd, (), (), (), 0)
    survey = survey_paths([project], progress=progress)
    if not (survey.roles or survey.failures or any(each.tools for each in survey.projects)):
        raise ToolintError(f"No agent role or tool was found in `{project}`. `toolint check` says what it looked for.")
    return survey


def _of_runs(facts: AuditFacts, config: Config, options: AuditOptions) -> Iterator[tuple[Rule, Problem]]:
    for rule in rules_of_audit():
        is_chosen = rule.name not in config.ignore if options.select is None else rule.name in options.select
        if rule.check_audit and is_chosen and rule.name not in options.ignore:
            with facts.ledger.crashes.guard.contained(f"the rule `{rule.name}`"):
                yield from ((rule, problem) for problem in rule.check_audit(facts))


def _of_requests(
    requests: Requests, facts: AuditFacts, config: Config, options: AuditOptions
) -> Iterator[tuple[Rule, Problem]]:
    """The static rules, on each distinct request. A fault that several share is told at the first."""
    rules = selected_rules(config, Options(select=options.select, ignore=options.ignore))
    context = config.context if isinstance(config.context, int) else None
    settings = Settings(context=context, context_place=config.context_place, max_tools=config.max_tools)
    tools = tuple(facts.real_tools.values())
    told: set[tuple[str, str | None, str]] = set()
    for logged, at in requests.roles() if rules else ():
        role = replace(logged, settings=settings)
        role_facts = RoleFacts(role, ScopeFacts(Scope("", (role,), tools), config))
        for rule in rules:
            try:
                for problem in rule.check_role(role_facts) if rule.check_role else ():
                    if (key := (rule.name, problem.tool, re.sub(r"[\d,]+", "", problem.message))) not in told:
                        told.add(key)
                        yield rule, _placed(problem, at, facts)
            except Exception as error:
                facts.ledger.crashes.note(error, f"the rule `{rule.name}`", at)


def _placed(problem: Problem, at: At, facts: AuditFacts) -> Problem:
    """A logged request has no lines of its own to show, so the message quotes the words at fault."""
    message, place = problem.message.replace(f"`{ROLE_NAME}`", "the request"), problem.place
    message = message[0].upper() + message[1:]
    is_mention = (
        isinstance(place, Quote) and place.origin.value[place.start : place.end] == problem.tool != place.origin.value
    )
    if isinstance(place, Quote) and is_mention:
        start = max(place.start - _AROUND, 0)
        message += f" It says: {quoted(passage(place.origin.value, start, lead='...' if start else ''))}"
    placed = facts.problem(
        Episode("", problem.tool, at, blame="harness"),
        message,
        problem.help.replace(f"`{ROLE_NAME}`", "the request"),
        problem.severity,
    )
    if is_mention and (order := facts.order_for(problem.tool or "")):
        placed = replace(placed, place=order[0], related=(Note(log_span(at), "in the log"),))
    return replace(placed, suggestion=problem.suggestion)


def _report(survey: Survey, findings: list[Finding]) -> Report:
    """Comments and `per-path-ignores` reach the findings that lie in the project."""
    selections = {project.folder: Selection((), Severity.ERROR) for project in survey.projects}
    inside = Report(survey, tuple(each for each in findings if not each.span.is_logged))
    report = without_ignored(inside, Configs(survey.files), selections, ())
    kept = (*report.findings, *(each for each in findings if each.span.is_logged))
    return replace(report, findings=tuple(sorted(kept, key=lambda each: (each.rule, each.tool or ""))))
