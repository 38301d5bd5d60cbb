"""Parses example calls in a text, such as `find(city="Oslo")`. Look-ahead is bounded, so the time is linear."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

_REACH = 4000  # the longest example
_MAX_DEPTH = 8
_NAME = r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*"
_STRING = r""""{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"(?:[^"\\]|\\(?s:.))*+"|(?<!\w)[rfb]?'(?:[^'\\]|\\(?s:.))*+'"""
_STRING += "|“[^“”]*+”|‘[^‘’]*+’"
_COMMENT = r"(?<=\s)(?:#|//) [^\n]*+"
_TOKEN = rf"""{_STRING}|{_COMMENT}|[][(){{}},"“]|(?<!\w)'"""
_LEAD = rf"(?:\s|{_COMMENT})*+"
_KEYWORD = rf"{_LEAD}(?P<key>[A-Za-z_]\w*+) ?=(?![=>~]) *+"
_BARE = r" ?([A-Za-z_]\w*+)\??"
_MEMBER = rf"""{_LEAD}(["']?)(?P<key>[A-Za-z_][\w-]*+)\1\s*+:\s*+"""
_SCALAR = rf"""(?:(["'])(?P<string>[^"'\\\n]*+)\1|(?P<number>-?\d{{1,18}}))(?:\s|{_COMMENT})*+"""
_REACT = (
    rf"Action\**:\**[ \t]*[`\"]?(?P<name>{_NAME})[`\"]?\s{{1,80}}"
    r"\**Action Input\**:\**\s{0,80}(?:`{1,3}(?:json)?\s{0,80})?(?=\{)"
)
_NAME_KEYS = ("name", "tool", "tool_name", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "input", "args", "action_input", "tool_input")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

# f(a=1), f({"a": 1}), f a=1, a name beside an object, and f(a, b)
Form = Literal["keywords", "object", "command", "json", "signature"]


class Scalar(NamedTuple):
    value: str | int
    start: int
    end: int


class Argument(NamedTuple):
    name: str
    start: int
    values: tuple[Scalar, ...] = ()  # the plain literal that it is given, or those in its list


class Call(NamedTuple):
    name: str
    start: int  # of the name
    end: int  # of the whole call
    form: Form
    arguments: tuple[Argument, ...]


class _KeyValue(NamedTuple):
    key: str
    start: int
    value: int
    end: int


def calls_in(text: str, names: Container[str]) -> Iterator[Call]:
    """The calls of these tools that name an argument."""
    if not any(sign in text for sign in "={("):
        return
    command_end = 0  # a name inside a command is one of its values
    for found in re.finditer(rf"(?a)(?<![\w.$@/-])((?>{_NAME}))(?=\(| +(?:\\\r?\n *)?\w+=)", text):
        is_command = text[found.end()] != "("
        if found[1] in names and not (is_command and found.start() < command_end):
            call = _command(text, found) if is_command else _bracketed(text, found)
            if call and is_command:
                command_end = call.end
            if call and call.arguments:
                yield call
    if "{" not in text:
        return
    for found in re.finditer(_REACT, text):
        if found["name"] in names and (group := _object(text, found.end())):
            yield Call(found["name"], found.start("name"), group[1], "json", _arguments(text, group[0]))
    for opening in _objects_near(text, names) if any(key in text for key in _ARGUMENT_KEYS) else ():
        if (call := _envelope(text, opening)) and call.name in names:
            yield call


def _objects_near(text: str, names: Container[str]) -> Iterator[int]:
    """Where each object opens that may hold one of the names in quotes. The others are data, and may be many."""
    opening, passed = re.compile(r"""\{(?=\s*+["']?\w++["']?\s*+:)"""), 0
    for quoted in re.finditer(r"""(?<=["'])[^"'\n]++(?=["'])""", text):
        if quoted[0] in names:
            start, passed = max(passed, quoted.start() - _REACH), quoted.start()
            yield from (found.start() for found in opening.finditer(text, start, passed))


def _split(text: str, opening: int) -> tuple[list[tuple[int, int]], int] | None:
    """The comma-separated parts inside a bracket, and where it ends; None if it doesn't close properly."""
    parts, expected, start = [], [], opening + 1
    for token in re.compile(_TOKEN).finditer(text, opening, opening + _REACH):
        mark = token[0]
        if mark in _CLOSERS:
            expected.append(_CLOSERS[mark])
            if len(expected) > _MAX_DEPTH:
                return None
        elif mark == ",":
            if len(expected) == 1:
                parts.append((start, token.start()))
                start = token.end()
        elif len(mark) == 1:
            if mark != expected.pop():
                return None
            if not expected:
                return [*parts, (start, token.start())], token.end()
    return None


def _entries(text: str, parts: list[tuple[int, int]], pattern: str) -> list[_KeyValue]:
    heads = ((re.compile(pattern).match(text, start, end), end) for start, end in parts)
    return [_KeyValue(head["key"], head.start("key"), head.end(), end) for head, end in heads if head]


def _object(text: str, opening: int) -> tuple[list[_KeyValue], int] | None:
    if text.startswith("{{", opening):  # escaped for a template that is filled in later
        opening += 1
    group = _split(text, opening) if text.startswith("{", opening) else None
    return (_entries(text, group[0], _MEMBER), group[1]) if group else None


def _scalar(text: str, start: int, end: int) -> Scalar | None:
    found = re.compile(_LEAD + _SCALAR).fullmatch(text, start, end)
    if found is None:
        return None
    if found["number"]:
        return Scalar(int(found["number"]), *found.span("number"))
    return Scalar(found["string"], *found.span("string"))


def _arguments(text: str, entries: list[_KeyValue]) -> tuple[Argument, ...]:
    arguments = []
    for entry in entries:
        listed = _split(text, entry.value) if text.startswith("[", entry.value) else None
        values = (_scalar(text, *part) for part in (listed[0] if listed else [(entry.value, entry.end)]))
        arguments.append(Argument(entry.key, entry.start, tuple(filter(None, values))))
    return tuple(arguments)


def _bracketed(text: str, name: re.Match[str]) -> Call | None:
    group = _split(text, name.end())
    if group is None:
        return None
    parts, end = group
    opening = end - len(text[name.end() + 1 : end].lstrip())
    if len(parts) == 1 and (inner := _object(text, opening)):
        return Call(name[1], name.start(), end, "object", _arguments(text, inner[0]))
    bare = [found for part in parts if (found := re.compile(_BARE).fullmatch(text, *part))]
    if len(bare) == len(parts) > 1:
        return Call(name[1], name.start(), end, "signature", tuple(Argument(each[1], each.start(1)) for each in bare))
    return Call(name[1], name.start(), end, "keywords", _arguments(text, _entries(text, parts, _KEYWORD)))


def _command(text: str, name: re.Match[str]) -> Call:
    arguments, at, limit = [], name.end(), name.end() + _REACH
    pair = re.compile(r",? +(?:\\\r?\n *)?([a-z_]\w*)=(?![=>~\s])")
    word = re.compile(rf"{_STRING}|<[^<>\n]*>|[^\s`]*[^\s`,.;:)]")
    while key := pair.match(text, at, limit):
        values: tuple[Scalar, ...] = ()
        if text[key.end() : key.end() + 1] in _CLOSERS:
            group = _split(text, key.end())
            at = group[1] if group else limit
        elif value := word.match(text, key.end(), limit):
            at = value.end()
            if scalar := _scalar(text, *value.span()):
                values = (scalar,)
            elif re.fullmatch(r"[a-z][a-z_-]*", value[0]):
                values = (Scalar(value[0], *value.span()),)
        else:
            at = key.end()
        arguments.append(Argument(key[1], key.start(1), values))
    return Call(name[1], name.start(), min(at, len(text)), "command", tuple(arguments))


def _envelope(text: str, opening: int) -> Call | None:
    outer = _object(text, opening)
    if outer is None:
        return None
    members = {entry.key: entry for entry in outer[0]}
    named = next((members[key] for key in _NAME_KEYS if key in members), None)
    given = next((members[key] for key in _ARGUMENT_KEYS if key in members), None)
    if named is None or given is None or "description" in members:  # that is a definition
        return None
    name, inner = _scalar(text, named.value, named.end), _object(text, given.value)
    if name is None or inner is None:
        return None
    arguments = _arguments(text, inner[0])
    for argument in arguments:
        typed = argument.name == "type" and any(each.value == "object" for each in argument.values)
        if given.key == "parameters" and (typed or argument.name == "properties"):
            return None
    return Call(str(name.value), name.start, outer[1], "json", arguments)
