"""JSON, YAML and TOML as plain data whose strings know where they are written."""

from __future__ import annotations

import json
import re
import tomllib
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from toolint.model import Origin, Span, Text
from toolint.project.files import Files, Unreadable, suffix
from toolint.project.limits import MAX_DOCUMENT_NODES, MAX_NESTING
from toolint.syntax.positions import Lines

if TYPE_CHECKING:
    import yaml

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_TOML_TOKEN = re.compile(
    r'''#.*|"""(?:[^\\]|\\[\s\S])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|'''
    r"(?<![\w-])[\w-]++(?=[ \t]*[=.\]])"
)
_TOML_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""


class PastLimit(Unreadable):
    """A document is refused for its size or depth, not for its syntax."""


class Located(str):
    """A key or a value of a document."""

    origin: Origin


class Rendered(str):
    """A string that code put together. It reads as `text.shown()`; `text.exact` says whether that is all of it."""

    text: Text


class Unresolved:
    """Stands in data that code put together for a value, a key or some list items that are unknown."""

    def __init__(self, reason: str, span: Span | None) -> None:
        self.reason = reason
        self.span = span


def rendered(text: Text) -> Rendered:
    result = Rendered(text.fullest().shown())
    result.text = text
    return result


def located(value: str, span: Span) -> Located:
    result = Located(value)
    result.origin = Origin(span, "quoted", value)
    return result


def text_of(value: str) -> Text:
    if isinstance(value, Rendered):
        return value.text
    return Text.written(value.origin) if isinstance(value, Located) else Text.plain(value)


def span_of(data: object, default: Span) -> Span:
    """Where a string is, or else the first string inside a list or a mapping."""
    if isinstance(data, Located):
        return data.origin.span
    if isinstance(data, (dict, list)) and data:
        return span_of(next(iter(data)), default)
    return default


def load_document(files: Files, path: str) -> Any:
    """Parses a file by its suffix. Raises Unreadable."""
    return PARSERS[suffix(path)](files.read_source(path), path)


def parse_json(source: str, file: str) -> Any:
    lines = Lines(file, source)
    tokens = _JSON_STRING.finditer(source)

    class Pairs(list[tuple[str, Any]]):
        """Keeps repeated keys, so that strings and tokens stay in step."""

    def locate(data: Any, depth: int) -> Any:
        if isinstance(data, str):
            return located(data, lines.span(*next(tokens).span()))
        if depth > MAX_NESTING:
            raise _too_deep(file)
        if isinstance(data, Pairs):
            return {locate(key, depth): locate(value, depth + 1) for key, value in data}
        return [locate(item, depth + 1) for item in data] if isinstance(data, list) else data

    try:
        return locate(json.loads(source, object_pairs_hook=Pairs), 0)
    except json.JSONDecodeError as error:
        raise Unreadable(file, f"it is not valid JSON: {error.msg}", error.lineno, error.colno) from error
    except ValueError as error:
        raise Unreadable(file, f"it is not valid JSON: {error}") from error
    except RecursionError:
        raise _too_deep(file) from None


def parse_yaml(source: str, file: str) -> Any:
    """The first document. A tag of the application's own, such as `!include`, is read as if it were absent."""
    return next(parse_yaml_stream(source, file), None)


def parse_yaml_stream(source: str, file: str) -> Iterator[Any]:
    import yaml

    # libyaml's composer recurses in C, so depth is checked on the events before it runs.
    base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_yaml_size(yaml.parse(source, base), file)
        loader = base(source)
        loader.yaml_constructors = {
            **base.yaml_constructors,
            "tag:yaml.org,2002:str": lambda _, node: _yaml_string(node, file),
            "tag:yaml.org,2002:timestamp": lambda _, node: _yaml_string(node, file),
            None: lambda _, node: _untagged(loader, node, file),
        }
        while loader.check_data():
            yield loader.get_data()
    except yaml.MarkedYAMLError as error:
        line, column = (error.problem_mark.line + 1, error.problem_mark.column + 1) if error.problem_mark else (1, 1)
        raise Unreadable(file, f"it is not valid YAML: {error.problem}", line, column) from error
    except (yaml.YAMLError, ValueError, KeyError, TypeError, IndexError) as error:
        raise Unreadable(file, f"it is not valid YAML: {str(error).partition(chr(10))[0]}") from error


def parse_toml(source: str, file: str) -> Any:
    # The time and memory that tomllib takes grow with the square of a dotted key's length.
    if source.count(".") > MAX_NESTING and re.search(
        rf"(?m)(?:^|[{{,])[ \t\[]*+(?:{_TOML_KEY_PART}){{{MAX_NESTING + 1}}}", source
    ):
        raise _too_deep(file)
    try:
        data = tomllib.loads(source)
    except ValueError as error:
        reason, line, column = str(error), 1, 1
        if at := re.search(r" \(at line (\d+), column (\d+)\)", reason):
            reason, line, column = reason[: at.start()], int(at[1]), int(at[2])
        raise Unreadable(file, f"it is not valid TOML: {reason}", line, column) from error
    except RecursionError:
        raise _too_deep(file) from None
    spellings = _toml_spellings(source, Lines(file, source))

    def locate(data: Any, depth: int) -> Any:
        if isinstance(data, str):
            spans = spellings.get(data) or deque([Span(file)])
            return located(data, spans.popleft() if len(spans) > 1 else spans[0])
        if depth > MAX_NESTING:
            raise _too_deep(file)
        if isinstance(data, dict):
            return {locate(key, depth): locate(value, depth + 1) for key, value in data.items()}
        return [locate(item, depth + 1) for item in data] if isinstance(data, list) else data

    return locate(data, 0)


PARSERS: dict[str, Callable[[str, str], Any]] = {
    ".json": parse_json,
    ".yaml": parse_yaml,
    ".yml": parse_yaml,
    ".toml": parse_toml,
}


def _toml_spellings(source: str, lines: Lines) -> dict[str, deque[Span]]:
    """Where each string and key is spelt, in order; tomllib keeps no positions."""
    spellings: dict[str, deque[Span]] = {}
    for token in _TOML_TOKEN.finditer(source):
        value = token[0]
        if value[0] in "\"'":
            try:
                value = tomllib.loads(f"v = {value}")["v"]
            except ValueError:
                continue
        spellings.setdefault(value, deque()).append(lines.span(*token.span()))
    return spellings


def _yaml_string(node: yaml.Node, file: str) -> Located:
    start, end = node.start_mark, node.end_mark
    return located(node.value, Span(file, start.line + 1, start.column + 1, end.line + 1, end.column + 1))


def _untagged(loader: Any, node: yaml.Node, file: str) -> Any:
    if isinstance(node.value, str):
        return _yaml_string(node, file)
    is_mapping = type(node).__name__ == "MappingNode"
    return loader.construct_mapping(node, deep=True) if is_mapping else loader.construct_sequence(node, deep=True)


def _check_yaml_size(events: Iterator[Any], file: str) -> None:
    import yaml

    sizes: dict[str | None, int] = {}
    heights: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    deepest = [0]  # the level reached below each open node, with aliases expanded
    total = 0
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            deepest.append(len(open_nodes))
            sizes[event.anchor] = MAX_DOCUMENT_NODES  # an alias to an open node expands for ever
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            level = deepest.pop()
            sizes[anchor], heights[anchor] = total - before, level - len(open_nodes)
            deepest[-1] = max(deepest[-1], level)
        elif isinstance(event, yaml.AliasEvent):
            deepest[-1] = max(deepest[-1], len(open_nodes) + heights.get(event.anchor, 0))
        if deepest[-1] > MAX_NESTING:
            raise _too_deep(file)
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > MAX_DOCUMENT_NODES:
            reason = f"it holds more than {MAX_DOCUMENT_NODES:,} values, with aliases expanded"
            raise PastLimit(file, reason, event.start_mark.line + 1)


def _too_deep(file: str) -> Unreadable:
    return PastLimit(file, f"it nests more than {MAX_NESTING} levels deep")
