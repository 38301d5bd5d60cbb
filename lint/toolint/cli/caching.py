"""Which runs go through the cache."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from toolint.run.cache import Cache
    from toolint.run.cache.outcomes import Slot

option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")

# These write files, or read git or the network, so their output is never reused.
_MORE_THAN_OUTPUT = ("fix", "diff", "since", "write_baseline", "download")


def cache(ctx: click.Context) -> Cache | None:
    """It is closed when the command ends."""
    if ctx.params["no_cache"] or _has_link(ctx.params["paths"]):
        return None
    from toolint.run.cache import cache_for

    if found := cache_for(ctx.params["paths"]):
        ctx.call_on_close(found.close)
    return found


def slot(params: Mapping[str, Any], cache: Cache) -> Slot | None:
    """For the output of `toolint check`."""
    writes_summary = params["form"] == "github" and os.environ.get("GITHUB_STEP_SUMMARY")
    if writes_summary or any(params[name] not in (None, False) for name in _MORE_THAN_OUTPUT):
        return None
    from toolint.run.cache.outcomes import Request, Slot

    read = [*params["env_files"], *([] if params["baseline"] is None else [params["baseline"]])]
    if _has_link(given := [*params["tools"], *read]) or not all(map(os.path.isfile, given)):
        return None
    try:
        return Slot(Request(params["paths"], dict(params), params["tools"], read, params["env"]), cache)
    except OSError:
        return None


def _has_link(paths: list[str]) -> bool:
    """A link may leave the project, which a run refuses before it reads anything."""
    return any(os.path.realpath(path) != os.path.abspath(path) for path in paths)
