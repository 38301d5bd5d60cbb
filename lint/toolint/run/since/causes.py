"""The changed line behind a new finding whose own line is unchanged. A pull request shows only changed lines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache

from toolint.model import TRUE, Finding, Related, Role, Span, any_of, rough_span
from toolint.project.scripts import is_source
from toolint.run.result import Survey
from toolint.run.since.changes import Changes
from toolint.wording import listed

_NAMING_RULES = ("hidden-tool", "unknown-tool")


class Causes:
    def __init__(self, now: Survey, before: Survey, changes: Changes, old_names: Mapping[str, str]) -> None:
        self._now, self._before, self._changes, self._old_names = now, before, changes, old_names
        self._roles, self._old_roles = _by_name(now.roles), _by_name(before.roles)
        self._removal, self._change_in = cache(self._find_removal), cache(self._find_change_in)

    def of(self, finding: Finding) -> tuple[Related, ...]:
        span = finding.span
        if self._changes.is_changed(span.file, span.line, max(span.end_line, span.line)):
            return ()
        place = self._now.file_and_line(span)
        losers: dict[Span, dict[str, None]] = {}
        for role in (role for name in finding.roles for role in self._roles.get(name, ())):
            if finding.rule in _NAMING_RULES and finding.tool and (removal := self._removal(role, finding.tool)):
                losers.setdefault(removal, {})[role.name] = None
        if losers:
            return tuple(
                Related(at, f"this takes `{finding.tool}` from {listed([*names])}, but {place} still calls it")
                for at, names in losers.items()
            )
        changed = dict.fromkeys(at for related, _ in finding.related if (at := self._change_in(related)))
        return tuple(Related(at, f"this change leads to a finding at {place}: {finding.message}") for at in changed)

    def _find_removal(self, role: Role, tool: str) -> Span | None:
        """The line that took the tool from the role, if the role had it."""
        name = self._old_names.get(role.name, role.name)
        olds = self._old_roles.get(name, [])
        olds = [old for old in olds if old.span.file == self._changes.old_path(role.span.file)] or olds
        had = [offer for old in olds for offer in old.offers if offer.tool.name == tool]
        if not had or any_of(offer.when for offer in role.offers if offer.tool.name == tool) is TRUE:
            return None
        listing = role.tools_span or role.span
        if at := self._change_in(listing, dropping=tool) or self._change_in(listing):
            return at
        # The list may be built elsewhere, or the tool itself may be renamed or gone.
        code = sorted(file for file in self._now.files.loaded if is_source(file))
        for file in dict.fromkeys((listing.file, rough_span(had[0].tool.place).file, *sorted(role.reads), *code)):
            if self._now.files.is_file(file) and (drops := [*self._changes.drops(file, tool)]):
                # A list stands above its use, and below the import or the definition that went with the entry.
                above = [at for at in drops if file != listing.file or at.line <= listing.line]
                return above[-1] if above else drops[0]
        return None

    def _find_change_in(self, span: Span, dropping: str | None = None) -> Span | None:
        """The first change in the span, or in the block that is indented below it."""
        lines = self._changes.lines(span.file)
        if not 0 < span.line <= len(lines):
            return None
        head, last = lines[span.line - 1], max(span.end_line, span.line)
        while last < len(lines) and _continues(head, lines[last]):
            last += 1
        for hunk in self._changes.hunks_around(span.file, span.line, last + 1):
            if dropping and not hunk.drops(dropping):
                continue
            if hunk.added:
                if hunk.line <= last and span.line < hunk.lines.stop:
                    line = max(hunk.line, span.line)
                    return Span(span.file, line, 1, line, 1)
            elif span.line < hunk.line <= last or (hunk.line == last + 1 and _continues(head, hunk.removed[0])):
                return self._changes.mark(span.file, hunk)
        return None


def _by_name(roles: Iterable[Role]) -> dict[str, list[Role]]:
    found: dict[str, list[Role]] = {}
    for role in roles:
        found.setdefault(role.name, []).append(role)
    return found


def _continues(head: str, line: str) -> bool:
    """YAML lets the items of a list stand level with their key."""
    depth = (len(line) - len(line.lstrip())) - (len(head) - len(head.lstrip()))
    return bool(line.strip()) and (depth > 0 or (depth == 0 and head.endswith(":") and line.lstrip().startswith("- ")))
