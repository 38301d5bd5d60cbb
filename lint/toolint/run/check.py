"""One check: runs the rules on the roles of each scope, then sets aside what is ignored, old or known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from toolint.analysis.facts import RoleFacts, ScopeFacts
from toolint.analysis.shelved import shelf_holding
from toolint.config.environment import with_environment
from toolint.model import Finding, Problem, Related, Role, RoleKind, Scope, Severity, Span, rough_span
from toolint.project import limits
from toolint.project.store import Store
from toolint.rule import Rule
from toolint.run.baseline import read_baseline, without_known
from toolint.run.options import Options, Paths, Progress
from toolint.run.result import Report, Survey
from toolint.run.rules import known_names, refuse_unusable, selected_rules
from toolint.run.scope_rows import findings_from, rows_of
from toolint.run.scopes import Amend, Part, Run, texts_of
from toolint.run.since.evidence import Evidence
from toolint.run.since.suspects import renderings_of
from toolint.run.suppression import Selection, without_ignored
from toolint.syntax.positions import SourceMap

_SWEEP_RULES = ("unknown-tool", "unknown-argument")  # the others need a real pairing
_AFTER_MENDING = "This text is nowhere in the project, so run `toolint record` again once it is mended."
_SWEPT = " No role claims this text, so it was checked against all the tools found; `--tools FILE` gives the full list."
_SWEPT_WITH_LIST = " No role claims this text, so it was checked against the complete list of tools."


def survey_paths(
    paths: Paths = (), options: Options | None = None, *, cwd: Path | None = None, progress: Progress = lambda _: None
) -> Survey:
    """The roles that are defined under `paths` or read a file there."""
    run = Run(paths, cwd, progress, options or Options())
    with run.running():
        return run.survey(list(run.parts()))


def check_paths(
    paths: Paths = (),
    options: Options | None = None,
    *,
    cwd: Path | None = None,
    progress: Progress = lambda _: None,
    store: Store | None = None,  # stands in for the work tree
) -> Report:
    """Lints those roles. Raises ToolintError for a bad path, option or config."""
    options = options or Options()
    refuse_unusable(options)
    run = Run(paths, cwd, progress, options, store)
    baseline = [] if options.baseline is None else read_baseline(Path(cwd or "", options.baseline))
    run_on = partial(Run, paths, cwd, progress, options)
    evidence = Evidence(run, options.since or "HEAD", run_on)
    whole = cache(lambda: replace(_check(run, options, evidence.added_to), words_used=evidence.words_used))
    if options.since is None:
        report = whole()
    else:
        from toolint.run.since.pairing import since

        report = since(
            options.since,
            run.files.root,
            whole,
            lambda commit: _check(run_on(commit), options),
        )
    return without_known(report, baseline, whole(), options) if baseline else report


def _check(run: Run, options: Options, amend: Amend = lambda read: read.scope) -> Report:
    parts: list[Part] = []
    findings: list[Finding] = []
    selections: dict[str, Selection] = {}
    with run.running():
        for part in run.parts(amend):
            part = part._replace(
                config=with_environment(part.config, run.files, options.env_files, options.env, run.cwd)
            )
            found = _kept_or_found(part, selected_rules(part.config, options), run)
            fail_on = options.fail_on or part.config.fail_on
            # A pull request shows no file behind a link, and two links to one file are one place.
            findings += (replace(each, span=run.files.real_span(each.span), fail_on=fail_on) for each in found)
            selections[part.scope.folder] = Selection(selected_rules(part.config, options), fail_on)
            parts.append(part)
        return without_ignored(Report(run.survey(parts), _merged(findings)), run.configs, selections, known_names())


def _kept_or_found(part: Part, selected: Sequence[Rule], run: Run) -> list[Finding]:
    """The findings of a scope that was stored, and has lost no tool, are stored too."""
    guard, (_, layout, version), variables = run.guard, part.read, part.config.set_variables
    if version is None or not part.roles or any(role.lost_tools for role in part.scope.roles):
        return list(_findings(part, selected, run))
    key = [
        [rule.name for rule in selected],
        [role.id for role in part.roles],
        variables is None,
        sorted(variables or ()),
    ]
    if (kept := version.load("findings", key, layout)) and guard.steps + kept[1] <= guard.limits.run_steps:
        guard.steps += kept[1]
        return findings_from(kept[0])
    before, found = guard.steps, list(_findings(part, selected, run))
    if not guard.failures and run.files.record.is_whole:
        version.save("findings", key, layout.files, [rows_of(found), guard.steps - before])
    return found


def _findings(part: Part, selected: Sequence[Rule], run: Run) -> Iterator[Finding]:
    shared, guard = ScopeFacts(part.scope, part.config, run.tokenizers), run.guard
    source_map = SourceMap(part.read.layout.files)
    with guard.contained("the texts of the roles"):
        # Large Conditions are simplified by what was worked out before. So this comes first, as it does for Evidence.
        for role in part.scope.roles:
            renderings_of(role)
    for role in part.roles:
        if not guard.affords(f"the role `{role.name}`", role.span, _steps_to_check(role)):
            continue
        facts = RoleFacts(role, shared)
        note = "" if role.kind is not RoleKind.SWEEP else _SWEPT_WITH_LIST if role.is_complete else _SWEPT
        for rule in selected:
            if rule.check_role and (role.kind is not RoleKind.SWEEP or rule.name in _SWEEP_RULES):
                with guard.contained(f"the rule `{rule.name}` on `{role.name}`", role.span):
                    for problem in rule.check_role(facts):
                        finding = _spared(finding_of(rule, problem, (role.name,), source_map), role, part.scope)
                        yield _doubted(replace(finding, help=finding.help + note), role)
        guard.steps += limits.STEPS_PER_NAME * facts.names_read
    for rule in selected:
        with guard.contained(f"the rule `{rule.name}`"):
            for problem in rule.check_scope(shared) if rule.check_scope else ():
                if part.concerns(rough_span(problem.place).file):
                    yield _spared(finding_of(rule, problem, (), source_map), None, part.scope)


def _spared(finding: Finding, role: Role | None, scope: Scope) -> Finding:
    """A fault in code that its owner has put aside is real, but nobody will mend it."""
    if finding.severity is not Severity.ERROR or (shelf := shelf_holding(finding.span, role, scope)) is None:
        return finding
    note = f"By its name, `{shelf}` is no longer in use; if so, add it to `exclude`."
    return replace(finding, severity=Severity.WARNING, help=f"{finding.help} {note}")


def _doubted(finding: Finding, role: Role) -> Finding:
    """Makes a warning of what a recording no longer proves, or of what may be no fault of the project's."""
    if (recorded := role.recorded) is None:
        return finding
    is_unplaced = role.kind is RoleKind.AGENT and finding.span.file == role.span.file and finding.tool
    # Code may have mended a schema, and left every text as it was. Had it gained a missing name, it would be stale.
    if recorded.has_changed and finding.rule != "unknown-tool":
        note = f"The code has changed since this was recorded, so the recording may be stale. {recorded.remedy}"
    elif recorded.has_library_text and is_unplaced:
        note = "This text is nowhere in the project, so it may be your framework's own."
    else:
        return replace(finding, help=f"{finding.help} {_AFTER_MENDING}") if is_unplaced else finding
    return replace(finding, severity=Severity.WARNING, help=f"{finding.help} {note}")


def _steps_to_check(role: Role) -> int:
    return sum(1 + len(text.flat) // limits.CHARACTERS_PER_STEP for text in texts_of(role))


def finding_of(rule: Rule, problem: Problem, roles: tuple[str, ...], source_map: SourceMap) -> Finding:
    return Finding(
        rule=rule.name,
        severity=problem.severity or rule.severity,
        message=problem.message,
        help=problem.help,
        span=source_map.resolve(problem.place),
        tool=problem.tool,
        roles=roles,
        when=problem.when,
        suggestion=problem.suggestion,
        related=tuple(Related(source_map.resolve(place), label) for place, label in problem.related),
        session=problem.session,
        blame=problem.blame,
    )


def _merged(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """One finding for each place, rule and tool. It takes the words of the role for which things are worst."""
    groups: dict[tuple[Span, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.span, finding.rule, finding.tool or ""), []).append(finding)
    return tuple(
        replace(
            min(group, key=lambda each: (each.severity is not Severity.ERROR, each.when is not None, each.roles)),
            roles=tuple(sorted({role for each in group for role in each.roles})),
            fail_on=Severity.WARNING if any(each.fail_on is Severity.WARNING for each in group) else Severity.ERROR,
        )
        for _, group in sorted(groups.items())
    )
