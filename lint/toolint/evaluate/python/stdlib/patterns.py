"""`re`, on known text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import matching, splicing
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Args, Handler, Instance, Value
from toolint.model import HOLE, Text

if TYPE_CHECKING:
    import regex

    from toolint.evaluate.python.interpreter import Interpreter

_MatchMethod = Callable[["Interpreter", "regex.Match[str]", Text, Args], Value]

LIBRARY = Library()
LIBRARY.names |= {f"re.{name}": int(flag) for name, flag in re.RegexFlag.__members__.items()}
_PATTERN = LIBRARY.cls("re.Pattern re.compile", "pattern flags")
_MATCH = LIBRARY.cls("re.Match")
_FOUND: Slot[regex.Match[str] | None] = Slot(None)
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE  # the ones whose numbers `regex` shares
_GROUP_REFERENCE = re.compile(r"\\g<(\w+)>|\\(\d{1,2})|\\([nt\\])")


def _find(it: Interpreter, how: str, args: Args, text: Value, flags: Value) -> list[Any] | None:
    """The matches, or None when they can't be known."""
    pattern = given = args.get(0, "pattern")
    if isinstance(given, Instance) and given.model is _PATTERN:
        pattern, flags = given.attrs.get("pattern"), given.attrs.get("flags", 0)
    source = it.string(pattern)
    if source is None or not isinstance(text, Text) or not isinstance(flags, int) or it.unknown_in(text):
        return None
    return matching.find(it, how, source, text, flags & _FLAGS)


def _match_object(it: Interpreter, match: Any, text: Text) -> Value:
    made = it.create(_MATCH, string=text)
    _FOUND.set(made, match)
    return made


def _match_method(*names: str) -> Callable[[_MatchMethod], None]:
    """User code can also get hold of a `re.Match` that no search of ours made."""

    def register(method: _MatchMethod) -> None:
        def handle(it: Interpreter, made: Instance, args: Args) -> Value:
            match, text = _FOUND.get(made), made.attrs.get("string")
            return method(it, match, text, args) if match and isinstance(text, Text) else it.unknown("match")

        _MATCH.method(*names)(handle)

    return register


@_match_method("group", "__getitem__")
def _match_group(it: Interpreter, match: regex.Match[str], text: Text, args: Args) -> Value:
    found = [
        matching.group(match, text, key if isinstance(key, int) else it.string(key) or 0)
        for key in args.positional or [0]
    ]
    return found[0] if len(found) == 1 else it.seq(found, "tuple")


@_match_method("groups")
def _match_groups(it: Interpreter, match: regex.Match[str], text: Text, args: Args) -> Value:
    return it.seq([matching.group(match, text, number) for number in range(1, len(match.groups()) + 1)], "tuple")


_match_method("start")(lambda it, match, _, args: it.unknown("start") if args.positional else match.start())
_match_method("end")(lambda it, match, _, args: it.unknown("end") if args.positional else match.end())


def _searcher(how: str) -> Handler:
    def search(it: Interpreter, args: Args, text: Value) -> Value:
        matches = _find(it, how, args, text, args.get(2, "flags", 0))
        if matches is None or not isinstance(text, Text):
            return matching.unknown_match(it, text)
        found = [_match_object(it, match, text) for match in matches]
        return it.seq(found) if how == "finditer" else found[0] if found else None

    return lambda it, args: it.each_spelling(args.get(1, "string"), lambda text: search(it, args, text))


def _sub(it: Interpreter, args: Args) -> Value:
    replacement, count = args.get(1, "repl"), args.get(3, "count", 0)

    def fill(match: Any, text: Text) -> Text:
        if not isinstance(replacement, Text):
            return it.text(it.call(replacement, _match_object(it, match, text)))

        def reference(found: re.Match[str]) -> Text:
            key = found[1] or found[2]
            if key is None:
                return Text.plain({"n": "\n", "t": "\t"}.get(found[3], found[3]))
            return matching.group(match, text, int(key) if key.isascii() and key.isdigit() else key) or Text()

        return splicing.substitute(it, replacement, _GROUP_REFERENCE, reference)

    def substitute(text: Value) -> Value:
        matches = _find(it, "finditer", args, text, args.get(4, "flags", 0))
        if matches is None or not isinstance(text, Text):
            return matching.unknown_match(it, text)
        # What a pattern makes of a hole is another hole, so a match that is nothing but holes stays.
        matches = [match for match in matches if not match[0] or match[0].strip(HOLE)]
        wanted = matches[:count] if isinstance(count, int) and count else matches
        return splicing.splice(it, text, wanted, lambda match: fill(match, text))

    given = args.get(2, "string")
    return (it.each_spelling if isinstance(given, Text) and len(given.flat) <= 200 else it.each)(given, substitute)


def _find_all(it: Interpreter, args: Args) -> Value:
    text = args.get(1, "string")
    matches = _find(it, "finditer", args, text, args.get(2, "flags", 0))
    if matches is None or not isinstance(text, Text) or any(len(match.groups()) > 1 for match in matches):
        return matching.unknown_match(it, text)
    return it.seq(matching.group(match, text, len(match.groups())) or Text() for match in matches)


def _register(name: str, handler: Handler) -> None:
    LIBRARY.function(f"re.{name}")(handler)
    _PATTERN.method(name)(lambda it, pattern, args: handler(it, args.after(pattern)))


for _how in ("match", "search", "fullmatch", "finditer"):
    _register(_how, _searcher(_how))
_register("sub", _sub)
_register("findall", _find_all)


@LIBRARY.function("re.escape")
def _escape(it: Interpreter, args: Args) -> Value:
    text = it.string(args.get(0))
    return it.unknown("pattern") if text is None else Text.plain(re.escape(text))
