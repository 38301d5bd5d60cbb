"""A fault in code that its owner has put aside is real, but nobody will mend it. So no rule makes an error of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from toolint.analysis.facts import RoleFacts, ScopeFacts
from toolint.analysis.shelved import shelf_of
from toolint.model import Problem, RoleKind, Scope, Severity, Span, rough_span
from toolint.rule import Rule


def sparing_shelved_code(rule: Rule) -> Rule:
    of_role, of_scope = rule.check_role, rule.check_scope

    def check_role(facts: RoleFacts) -> Iterable[Problem]:
        role, found = facts.role, of_role(facts) if of_role else ()
        if role.kind in (RoleKind.SWEEP, RoleKind.SKILL) or role.host:
            return _milder(rule, found, facts.shared.scope, ())
        # A log, a recording or a saved request shows what was really sent, wherever it is kept.
        return _milder(rule, found, facts.shared.scope, (role.span, role.tools_span)) if role.route else found

    def check_scope(facts: ScopeFacts) -> Iterable[Problem]:
        return _milder(rule, of_scope(facts) if of_scope else (), facts.scope, ())

    return replace(rule, check_role=check_role if of_role else None, check_scope=check_scope if of_scope else None)


def _milder(rule: Rule, found: Iterable[Problem], scope: Scope, built_at: tuple[Span | None, ...]) -> Iterator[Problem]:
    for problem in found:
        is_error = (problem.severity or rule.severity) is Severity.ERROR
        spans = filter(None, (*built_at, rough_span(problem.place))) if is_error else ()
        if shelf := next(filter(None, (shelf_of(span.file, scope.defines) for span in spans)), None):
            note = f"By its name, `{shelf}` is no longer in use; if so, add it to `exclude`."
            yield replace(problem, severity=Severity.WARNING, help=f"{problem.help} {note}")
        else:
            yield problem
