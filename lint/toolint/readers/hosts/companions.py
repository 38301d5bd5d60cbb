"""Works out which subagents, skills and scripts a host's file can refer to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from toolint.model import Text
from toolint.model.companions import Known, MissingScript, Named
from toolint.project.files import ancestors, join, normal, parent, stem
from toolint.readers.context import Context

_SCRIPT = (
    r"(?<![\w./~$}{-])(?:\$\{?(?P<variable>CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR))\}?\"?/|\./)?"
    r"(?P<path>(?:[\w.-]{1,100}/){0,12}[\w.-]{1,100}\.(?:py|sh|bash|[cm]?[jt]s|rb|ps1))(?![\w/-]|\.\w)"
)
_MADE_LATER = frozenset({".venv", "build", "dist", "node_modules", "out", "target", "venv"})


class Companions:
    def __init__(self, context: Context) -> None:
        self._files, self._paths = context.files, context.paths

    def of(
        self,
        path: str,
        body: Text,
        *,
        names: frozenset[str] | None = None,
        plugin: str | None = None,
        folders: Mapping[str, str] | None = None,
        listed: Iterable[Named] = (),
    ) -> Known:
        """`folders` has the value of each variable. With no `names`, the host is unknown and no name is judged."""
        return Known(
            names=names,
            plugin=plugin,
            listed=tuple(listed),
            missing=tuple(self._missing(path, body.flat, folders or {})),
        )

    def names_with(self, *others: str) -> frozenset[str]:
        """Texts mix up skills, commands and subagents, and a project may install its own from any folder."""
        paths = self._paths.named(r"(?i)(?:agents?|commands?|skills?|prompts?)/.*\.(?:md|toml)\Z|(?:\A|/)SKILL\.md\Z")
        stems = (stem(parent(path) if stem(path) == "SKILL" else path).partition(".")[0] for path in paths)
        return frozenset(name.lower() for name in (*stems, *others))

    def _missing(self, path: str, text: str, folders: Mapping[str, str]) -> Iterator[MissingScript]:
        skill = parent(path) if stem(path) == "SKILL" else None
        for found in re.finditer(_SCRIPT, text) if "/" in text else ():
            spelt, top = found["path"], found["path"].partition("/")[0]
            if found["variable"]:
                base, is_certain = folders.get(found["variable"]), True
            elif top.startswith(".") and f"/{top}/" in f"/{path}":  # as `.claude/scripts/check.sh` is
                base, is_certain = f"/{path}".partition(f"/{top}/")[0][1:], True
            elif skill is not None and "/" in spelt and self._files.is_folder(join(skill, top)):
                # It may also mean a script of the project that the skill is used on.
                base, is_certain = skill, False
            else:
                continue
            if base is None or (meant := normal(join(base, spelt))).startswith(".."):
                continue
            others = () if is_certain else (join(folder, spelt) for folder in ancestors(path))
            if _MADE_LATER.isdisjoint(spelt.split("/")) and not any(map(self._files.kind, (meant, *others))):
                has_folder = self._files.is_folder(parent(meant))
                may_be_submodule = not has_folder and self._files.is_file(".gitmodules")
                yield MissingScript(*found.span("path"), meant, is_certain and not may_be_submodule, has_folder)
