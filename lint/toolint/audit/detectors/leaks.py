"""Finds a tool call that the model wrote as plain text, such as `<tool_call>{...}</tool_call>`, and that never ran."""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from toolint.audit.markers import marker
from toolint.audit.quoting import KEPT

_LOOKED_AT = 2**16  # characters at the end of a message
_MOST_OBJECTS = 8
_NAME_KEYS = ("name", "tool", "tool_name", "action", "function", "recipient_name")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "tool_input", "action_input", "params")
_DATA_LANGUAGES = ("", "json", "xml")
_JSON_START = r'(?:^|(?<=[\n:.!?] )|(?<=[\n。：！]))\[?\s{0,20}\{\s{0,20}"'
_FENCE = r"(?ms)^[ \t]*```(\w*)[^\n]*\n(.*?)(?:^[ \t]*```[ \t]*$|\Z)"
_NAME_AFTER_TAG = (
    r"""(?:name"?\s*[:=>]\s*["']?|function=|functions\.|call:|sep｜>|[>\]]\s*(?!function)(?=[\w.-]+\s*[<(\[{\n]))"""
    r"([\w.-]{1,128})"
)

_NOT_IN_JSON = r"call:[\w.-]+\{\Z|\w\(\w+ ?="  # Gemma's own notation, and a call in Python's

_decode = json.JSONDecoder(strict=False).raw_decode


class LeakedCall(NamedTuple):
    form: str
    text: str  # from the start of the call, and not cut short
    tool: str | None
    is_sure: bool  # False when it takes a known tool's name to tell it from other text
    is_doubtful: bool = False  # no known chat template has its tag

    @property
    def is_tagged(self) -> bool:
        return self.is_sure and self.form != "JSON"

    @property
    def has_broken_json(self) -> bool:
        """Forms such as `<function=name><parameter=city>` have no JSON of their own to break."""
        start = re.search(r"\{|<(?:parameter|arg_key)", self.text)
        if start is None or start[0] != "{" or self.form == "code" or re.search(_NOT_IN_JSON, self.text[: start.end()]):
            return False
        try:
            _, end = _decode(self.text, start.start())
        except (ValueError, RecursionError):
            return True
        return self.text[end:].lstrip().startswith("}")

    @property
    def is_well_formed(self) -> bool:
        """Whether a parser for its form could have read it."""
        is_balanced = all(self.text.count(f"<{tag}") == self.text.count(f"</{tag}>") for tag in ("invoke", "parameter"))
        has_known_form = (self.is_tagged and not self.is_doubtful) or (self.is_sure and self.form == "JSON")
        return has_known_form and is_balanced and not self.has_broken_json

    @property
    def is_closed(self) -> bool:
        """Whether the model got to the end of it."""
        return self.text.rstrip().endswith((">", "}", "]", ")", "`"))


def leak_in(message: str) -> LeakedCall | None:
    if not ("<" in message or "{" in message or "Action Input:" in message or message.rstrip()[-1:] in (")", "]", "`")):
        return None
    text = message[-_LOOKED_AT:].strip()
    text = text.rpartition("</think>")[2].strip() or text
    fences = list(re.finditer(_FENCE, text)) if "```" in text else []
    prose = re.sub(r"`[^`\n]*`", "", re.sub(_FENCE, "", text)) if "`" in text else text
    if found := _in_tags(prose):
        return found
    last = fences[-1] if fences and fences[-1].end() == len(text) else None
    if last is None:
        found = _in_plain(re.sub(_FENCE, "", text).strip() if fences else text)
    elif last[1] in ("tool_code", "tool_call"):
        name = re.search(r"(\w{1,128})\((?!\w+[.(])", last[2])
        found = _in_plain(last[2].strip()) or (name and LeakedCall("a template's tags", last[0], name[1], True))
    else:
        found = (_in_tags(last[2]) or _in_plain(last[2].strip())) if last[1] in _DATA_LANGUAGES else None
        found = found and found._replace(is_sure=found.is_sure and len(last[0]) == len(text))
    return None if found is None or marker("leaks", "example").search(prose.partition(found.text[:9])[0]) else found


def answers_a_call(reply: str) -> bool:
    """Whether a user's message is really a harness's, with the result of a call that it read from the text."""
    return bool(marker("leaks", "answer").match(reply))


def _in_tags(text: str) -> LeakedCall | None:
    if (tag := marker("leaks", "tags", "doubtful_tags").search(text)) is None:
        return None
    call = text[tag.start() :]
    name = re.search(_NAME_AFTER_TAG, call[:KEPT])
    form = "XML" if re.match(r"<\w", call) else "a template's tags"
    return LeakedCall(form, call, name and name[1], True, is_doubtful=not marker("leaks", "tags").search(call))


def _in_plain(text: str) -> LeakedCall | None:
    """A call with no tag of its own."""
    if closing := re.search(r"</([A-Za-z][\w-]*)>$", text[-140:]):
        start = text.rfind(f"<{closing[1]}>")
        return LeakedCall("XML", text[start:], closing[1], False) if start >= 0 and "_" in closing[1] else None
    if call := re.match(r"\[?([A-Za-z]\w*_\w+)\((?:\w+ ?=|\{|\))", text[:200]):
        return LeakedCall("code", text, call[1], False) if text[-1] in ")]" else None
    if step := re.search(
        r"(?m)^Action: *([\w.-]{1,128})\s+Action Input:(?![\s\S]*^(?:Observation|Final Answer):)", text[-2000:]
    ):
        return LeakedCall("a ReAct step", step.string[step.start() :], step[1], False)
    for opening in islice(re.finditer(_JSON_START, text), _MOST_OBJECTS):
        try:
            value, end = _decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        # Words after it are allowed only if it has the very keys of a call.
        if (named := _named_call(value)) and (end == len(text) or named[1]):
            is_whole = end - opening.start() == len(text)
            return LeakedCall("JSON", text[opening.start() : end], named[0], named[1] and is_whole)
    return None


def _named_call(value: Any) -> tuple[str, bool] | None:
    """The tool, and whether the keys are those of an API's own call."""
    for _ in range(4):
        if type(value) is list and value:
            value = value[0]
        elif type(value) is dict:
            inner = (value.get(key) for key in ("tool_calls", "tool_call", "function_call", "function"))
            value = next((each for each in inner if type(each) in (dict, list)), value)
    if type(value) is not dict or "description" in value:  # that would be a tool's definition
        return None
    name = next((value[key] for key in _NAME_KEYS if type(value.get(key)) is str), None)
    if not name or not any(key in value for key in _ARGUMENT_KEYS):
        return None
    return name, value.keys() - {"id", "type"} == {"name", "arguments"}
