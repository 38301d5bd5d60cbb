"""Reads the roles of the work tree and of a commit, and says which of them differ."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from toolint.analysis.facts import RoleFacts
from toolint.config.file import unknown_name
from toolint.errors import ToolintError
from toolint.project.base_commit import base_commit
from toolint.project.files import lies_in
from toolint.run.compare.differences import changes_between, contents_of, remains_of
from toolint.run.compare.pairing import Pair, paired
from toolint.run.compare.result import Comparison, RoleChange, Status
from toolint.run.compare.views import RoleView
from toolint.run.options import Options, Paths, Progress
from toolint.run.result import Survey
from toolint.run.scopes import Run


def compare_paths(
    paths: Paths,
    ref: str,
    options: Options,
    *,
    wanted: str | None = None,  # the name or id of a role, on either side
    cwd: Path | None = None,
    progress: Progress = lambda _: None,
) -> Comparison:
    run = Run(paths, cwd, progress, options)
    # The commit stays open to the end: masking and tokenizers read its files.
    with base_commit(run.files.root, ref) as commit:
        now = _survey(run)
        try:
            before = _survey(Run(paths, cwd, progress, options, commit))
        except ToolintError as error:
            trouble = error  # raised below, since a partial clone has a better message
        else:
            with run.running():
                return _compared(ref, before, now, wanted)
    raise ToolintError(f"`{ref}` could not be read, so there is nothing to compare with. There: {trouble}")


def _survey(run: Run) -> Survey:
    with run.running():
        return run.survey(list(run.parts()))


def _compared(ref: str, before: Survey, now: Survey, wanted: str | None) -> Comparison:
    # A path that the commit lacks is widened there to the folder above, whose other roles are not asked for.
    old_roles = (role for role in before.roles if before.named == now.named or _is_named(role.span.file, now))
    asked = {*old_roles, *now.roles}
    # Roles outside the paths are paired too: one that moved out, or stopped reading a file, was not removed.
    pairs = [pair for pair in paired(_views(before), _views(now)) if any(view.role in asked for view in _sides(pair))]
    names = Counter(_sides(pair)[-1].role.name for pair in pairs)
    if wanted is not None and pairs:
        pairs = [pair for pair in pairs if any(it.survey.is_called(it.role, wanted) for it in _sides(pair))]
        if not pairs:
            raise ToolintError(unknown_name("role", wanted, set(names)))
    roles, incomplete = [], 0
    for old, new in pairs:
        view = _sides((old, new))[-1]
        status: Status
        if old and new:
            status, is_certain, changes = "changed", True, changes_between(old, new)
            if not changes:
                incomplete += not new.role.is_complete
                continue
        elif new:
            status, is_certain, changes = "added", _would_be_seen(new, before), contents_of(new)
        else:
            status, is_certain, changes = "removed", _would_be_seen(view, now), remains_of(view)
        label = view.role.name if names[view.role.name] == 1 else view.survey.role_id(view.role)
        counts = [each.facts.tokens if each and not each.is_sweep else None for each in (old, new)]
        was, total = (count.total if count else None for count in counts)
        is_partial = any(count and count.kind == "lower bound" for count in counts)
        roles.append(RoleChange(view, label, status, is_certain, changes, was, total, is_partial))
    return Comparison(ref, before, now, roles, len(pairs), incomplete)


def _views(survey: Survey) -> list[RoleView]:
    views = (RoleView(RoleFacts(role, shared), survey) for shared in survey.scopes for role in shared.scope.roles)
    return sorted(views, key=lambda view: (view.role.span, view.role.id))


def _sides(pair: Pair) -> list[RoleView]:
    return [view for view in pair if view]


def _is_named(file: str, survey: Survey) -> bool:
    return any(lies_in(file, path) for path in survey.named)


def _would_be_seen(view: RoleView, other: Survey) -> bool:
    """Whether the other side was read well enough to show this role, if it had it."""
    unread = {fault.file for fault in other.faults} | {gap.span.file for role, gap in other.gaps if role is None}
    return not other.failures and view.role.span.file not in unread
