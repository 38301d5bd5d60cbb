"""Reports files that may define an agent but were not read, such as YAML that does not parse."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from toolint.model import Gap, Scope, Span
from toolint.project.files import Files, Unreadable, suffix
from toolint.project.root import PROJECT_MARKERS
from toolint.project.scope_paths import ending_in
from toolint.project.scripts import is_script, is_source, sources_in
from toolint.project.walk import LOCK_NAME
from toolint.readers.context import Context
from toolint.readers.files.agent_shapes import may_hold_agents
from toolint.syntax.documents import PARSERS, load_document, parse_yaml_stream

_SETTINGS = (*PROJECT_MARKERS, LOCK_NAME)
_TOOLS_OR_PROMPT = rb'"(?:tools|system_?[pP]rompt|system_?[iI]nstruction)"\s*:'


def read_left_out(context: Context, earlier: Scope) -> Scope:
    """A Gap for each such file, unless it is already reported or some role was read from it after all."""
    told = {fault.file for fault in earlier.faults} | {gap.span.file for gap in earlier.gaps}
    gaps = {gap.span.file: gap for gap in (*context.unlisted, *context.left_out, *_never_opened(context))}
    untold = (gap for file, gap in gaps.items() if file not in told and not context.claims.defines_role(file))
    return Scope(earlier.folder, gaps=tuple(untold))


def unused_named_files(files: Files, named: Iterable[str], told: Collection[str]) -> Iterator[Gap]:
    """A Gap for each file that the user named but that nothing checked. `told` are the files in the report."""
    real = set(map(files.real, told))
    for path in named:
        if path not in real and path.rpartition("/")[2] not in _SETTINGS:
            try:
                yield Gap(Span(path), f"it was not checked, since {_why_unused(files, path)}", "file")
            except Unreadable as error:
                yield Gap(error.fault.span, f"it was not checked, since {error.fault.reason.rstrip('.')}", "file")


def _why_unused(files: Files, path: str) -> str:
    ending, source = suffix(path), files.read_source(path)
    if ending == ".py":
        from toolint.syntax.python.parsing import parse_python

        parse_python(source, path)
    elif ending in (".yaml", ".yml"):
        list(parse_yaml_stream(source, path))
    elif ending in PARSERS:
        load_document(files, path)
    elif ending not in (".ipynb", ".md", ".txt", "") and not is_script(path):
        return f"no role reads it, and toolint finds no roles in `{ending}` files"
    return "no role is defined in it or reads it"


def _never_opened(context: Context) -> Iterator[Gap]:
    files, paths = context.files, context.paths
    refused = (paths.unreadable(each) for each in (ending_in([".py", *PARSERS]), sources_in(context.folder)))
    for path in paths.in_order(*refused):
        if (refusal := files.refusal(path)) and (is_source(path) or _may_be_agents(path, refusal.opening)):
            yield Gap(Span(path), f"it was left out, since {refusal.reason}", "file")


def _may_be_agents(path: str, opening: bytes) -> bool:
    """`opening` is the file's first bytes. With none, as when we lack permission, any file may hold agents."""
    return not opening or may_hold_agents(path, opening) or bool(re.search(_TOOLS_OR_PROMPT, opening))
