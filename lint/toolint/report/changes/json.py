"""`show --since` for other programs. Its keys are a promise: add to them, but change none."""

from __future__ import annotations

from toolint.report.json import Json, dump, failures_json, line_json
from toolint.run.compare.differences import Change, State
from toolint.run.compare.result import Comparison, RoleChange
from toolint.safety.masking import masked


def rendered(comparison: Comparison) -> str:
    failures = [
        each for side in (comparison.before, comparison.now) for each in failures_json(side).get("failures", ())
    ]
    return dump(
        since=masked(comparison.ref),
        compared=comparison.compared,
        roles=list(map(_role, comparison.roles)),
        **({"failures": failures} if failures else {}),
    )


def _role(changed: RoleChange) -> Json:
    role, survey = changed.view.role, changed.view.survey
    return {
        "id": masked(survey.role_id(role)),
        "name": masked(role.name),
        "reader": role.reader,
        **line_json(role.span, survey),
        "status": changed.status,
        "certain": changed.is_certain,
        "complete": role.is_complete,
        "tokens": {
            "before": changed.tokens_before,
            "after": changed.tokens_after,
            "partial": changed.tokens_are_partial,
        },
        "changes": list(map(_change, changed.changes)),
    }


def _change(change: Change) -> Json:
    return {
        "kind": change.kind,
        "subject": change.subject,
        "before": _state(change.before),
        "after": _state(change.after),
        "certain": change.is_certain,
        "diff": [sign + text for sign, text in change.diff],
    }


def _state(state: State) -> object:
    return (
        [{"exposure": each.exposure.value, "when": each.when} for each in state] if isinstance(state, tuple) else state
    )
