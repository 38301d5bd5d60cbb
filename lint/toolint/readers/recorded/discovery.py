"""Finds a scope's recordings. The rest of this package is imported only where there is one."""

from __future__ import annotations

from toolint.model import Scope
from toolint.project.files import ancestors, join
from toolint.project.walk import RECORDING, RECORDINGS_FOLDER
from toolint.readers.context import Context


def own_recordings(context: Context) -> list[str]:
    return list(context.paths.named(RECORDING))


def with_recordings(context: Context, scope: Scope) -> Scope:
    """Also from the folders above, since `record` may have been run at the top of a monorepo."""
    above = (join(folder, RECORDINGS_FOLDER) for folder in ancestors(context.folder))
    paths = own_recordings(context) + [
        join(folder, name) for folder in above for name in sorted(context.files.entries_like(folder, f".*{RECORDING}"))
    ]
    if not paths:
        return scope
    from toolint.readers.recorded.roles import with_recorded_roles

    return with_recorded_roles(context, scope, paths)


def with_recordings_matched(context: Context, scope: Scope) -> Scope:
    if not any(role.recorded for role in scope.roles):
        return scope
    from toolint.readers.recorded.matching import matched

    return matched(context, scope)
