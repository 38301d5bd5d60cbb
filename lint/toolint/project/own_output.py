"""Tells a baseline or a saved report from the project's own files. It names tools too, and proves nothing of them."""

from __future__ import annotations

from toolint.project.files import Files, suffix
from toolint.project.scans import has_match

_KEYS = r'"(?:toolint-baseline|ruleId|check_name)"\s*:|"findings"\s*:\s*\['


def is_own_output(files: Files, path: str) -> bool:
    return suffix(path) in (".json", ".sarif") and files.scan(path, has_match, _KEYS)
