"""Signs in a call itself that something between the model and the tool has damaged it."""

from __future__ import annotations

import json
import re
from typing import Any

_decode = json.JSONDecoder(strict=False).raw_decode


def has_control_tokens(text: str) -> bool:
    """Those of a chat template, such as `<|channel|>` or `</tool_call>`."""
    return (
        re.search(r"<[|｜/]|[|｜]>|<(?:tool_call|function|arg_key|parameter)\b|\[(?:TOOL_CALLS|ARGS)\]", text)
        is not None
    )


def after_first_object(arguments: str) -> str:
    """What follows a whole JSON object. Empty if they don't start with one."""
    try:
        value, end = _decode(arguments.lstrip())
    except (ValueError, RecursionError):
        return ""
    return arguments.lstrip()[end:].strip() if type(value) is dict else ""


def changed_keys(written: dict[str, Any], sent_back: dict[str, Any]) -> list[str]:
    """Those that were lost or given another value. To add a default, convert a type or complete a path is no change."""
    return [
        key
        for key, value in written.items()
        if value not in (None, "", [], {}) and (key not in sent_back or not _is_kept(value, sent_back[key]))
    ]


def _is_kept(value: Any, later: Any) -> bool:
    if type(value) is dict and type(later) is dict:
        return not changed_keys(value, later)
    if value == later or (type(value) is not type(later) and None not in (value, later)):
        return True
    return type(value) is str and (later or "").count(value.strip().removeprefix("./")) == 1
