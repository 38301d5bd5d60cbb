"""Methods of `str`, `textwrap` and `string.Template`, keeping each character's origin."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers, reshaping, splicing
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, Dict, Handler, Instance, Item, Seq, Unknown, Value
from toolint.evaluate.python import formatting, subscripts, volatility
from toolint.model import EMPTY, FALSE, HOLE, TRUE, Text, any_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_StringMethod = Callable[["Interpreter", Text, Args, str], Value]
_CASES = ("lower", "upper", "casefold", "title", "capitalize", "swapcase")
_QUERIES = ("find", "rfind", "index", "rindex", "count", *(name for name in dir(str) if name.startswith("is")))


def method(text: Text, name: str) -> Value:
    handler = _METHODS.get(name)
    if handler is None:
        return MISSING

    def apply(it: Interpreter, one: Text, args: Args) -> Value:
        it.steps += splicing.steps_for(len(one.flat))
        return handler(it, one, args, name)

    counts_fields = name == "format" and "{}" in text.flat
    if not counts_fields and (name in _WHOLE_TEXT or len(text.flat) > 200):
        return Builtin(name, lambda it, args: apply(it, text, args))
    return Builtin(name, lambda it, args: it.each_spelling(text, lambda one: apply(it, it.text(one), args)))


def _strip(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    characters = it.string(args.get(0))
    if characters is None and args.get(0) is not None:
        return it.unknown(f"{name}(…)")
    return reshaping.trimmed(text, characters, start=name != "rstrip", end=name != "lstrip")


def _pad(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    plain = [value if isinstance(value, int) and value < 1000 else it.string(value) for value in args.positional]
    try:
        return text if text.exact is None else splicing.padded(text, getattr(text.exact, name)(*plain))
    except (TypeError, OverflowError):
        return text  # padding changes no word


def _change_case(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    return reshaping.in_case(text, name)


def _replace(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    def replace(old: Value) -> Value:
        wanted, count = it.string(old), args.get(2, "count", -1)
        if wanted is None or (text.holes and len(text.flat) < 3):
            return splicing.hole(it, it.unknown("replace(…)", "what is replaced is known only at run time"))
        return splicing.replace(it, text, wanted, it.text(args.get(1)), count if isinstance(count, int) else -1)

    return it.each(args.get(0), replace)


def _split(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    separator, limit = args.get(0, "sep"), args.get(1, "maxsplit", -1)
    wanted = it.string(separator)
    if (separator is not None and not wanted) or not isinstance(limit, int):
        return it.unknown("split(…)")
    spans, position = [], 0
    for part in getattr(text.flat, name)(wanted, limit):
        start = text.flat.index(part, position) if wanted is None else position
        spans.append((start, start + len(part)))
        position = start + len(part) + len(wanted or "")
    return reshaping.parts(it, text, spans)


def _split_lines(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    keep = it.truth(args.get(0, "keepends", False)) is TRUE
    lines = re.finditer(r"([^\r\n]*)(?:\r\n?|\n)|([^\r\n]+)", text.flat)
    return reshaping.parts(it, text, [line.span(0 if keep else line.lastindex or 0) for line in lines])


def _partition(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    separator = it.string(args.get(0))
    if not separator or (text.holes and separator not in text.flat):
        source = it.unknown_in(text)
        return source.derived(".partition(…)", stable=False) if source else it.unknown("partition(…)")
    head, found, _ = getattr(text.flat, name)(separator)
    cuts = (0, len(head), len(head) + len(found), len(text.flat))
    return it.seq([text.slice(cuts[index], cuts[index + 1]) for index in range(3)], "tuple")


def _affix(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    given = args.get(0)
    if len(args.positional) > 1:
        return _query(it, text, args, name)
    tests = []
    for when, value, _ in it.items(given) if isinstance(given, Seq) else [Item(TRUE, given)]:
        affix = it.string(value)
        end = text.flat[: len(affix or "")] if name == "startswith" else text.flat[-len(affix or "") :]
        at = 0 if name == "startswith" else len(text.flat) - len(end)
        if affix is None or HOLE in end or text.when_at(at, at + len(end)) is not TRUE:
            tests.append(when & it.logic.undecided(text, name, value))
        else:
            tests.append(when if getattr(text.flat, name)(affix) else FALSE)
    return boolean(any_of(tests))


def _remove_affix(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    affix = it.string(args.get(0))
    if affix is None:
        return it.unknown(f"{name}(…)")
    removed = len(text.flat) - len(getattr(text.flat, name)(affix))
    return text.slice(removed) if name == "removeprefix" else text.slice(0, len(text.flat) - removed)


def _query(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    plain = [value if isinstance(value, int) else it.string(value) for value in args.positional]
    try:
        if text.exact is not None:
            answer: bool | int = getattr(text.exact, name)(*plain)
            return answer
    except (TypeError, ValueError, OverflowError):
        pass
    return it.unknown(f"{name}(…)")


def _join(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    return volatility.in_order_of(args.get(0), splicing.join(it, text, it.items(args.get(0))), args.span)


def _format_map(it: Interpreter, text: Text, args: Args, name: str) -> Value:
    mapping = args.get(0)
    return formatting.format_braces(it, text, args, lambda key: subscripts.get_item(it, mapping, Text.plain(key)))


_METHODS: dict[str, _StringMethod] = {
    **dict.fromkeys(("strip", "lstrip", "rstrip"), _strip),
    **dict.fromkeys(_CASES, _change_case),
    **dict.fromkeys(_QUERIES, _query),
    **dict.fromkeys(("split", "rsplit"), _split),
    **dict.fromkeys(("partition", "rpartition"), _partition),
    **dict.fromkeys(("startswith", "endswith"), _affix),
    **dict.fromkeys(("removeprefix", "removesuffix"), _remove_affix),
    # Bytes that come from text stay Text.
    **dict.fromkeys(("encode", "decode", "expandtabs"), lambda _, text, *__: text),
    **dict.fromkeys(("ljust", "rjust", "center", "zfill"), _pad),
    "format": lambda it, text, args, _: formatting.format_braces(it, text, args),
    "format_map": _format_map,
    "join": _join,
    "replace": _replace,
    "splitlines": _split_lines,
}
_WHOLE_TEXT = frozenset({"format", "format_map", "join", "strip", "lstrip", "rstrip"})


def _on_text(change: Callable[[Interpreter, Text, Args], Text]) -> Handler:
    def handler(it: Interpreter, args: Args) -> Value:
        given = args.get(0, "text")
        return it.each(
            given, lambda one: one if one is None or isinstance(one, Unknown) else change(it, it.text(one), args)
        )

    return handler


def _indent(it: Interpreter, text: Text, args: Args) -> Text:
    prefix = it.text(args.get(1, "prefix"))
    parts: list[Text] = []
    for line in splicing.lines_of(text):
        parts += [prefix.only_when(line.pieces[0].when), line] if line.flat.strip() else [line]
    return splicing.joined(it, parts)


LIBRARY.function("textwrap.dedent")(_on_text(lambda _, text, __: reshaping.dedent(text)))
LIBRARY.function("inspect.cleandoc")(_on_text(lambda _, text, __: reshaping.dedent(text, docstring=True)))
LIBRARY.function("textwrap.indent")(_on_text(_indent))
# Wrapping and translation change no name.
LIBRARY.function("textwrap.fill", "textwrap.shorten", "gettext.gettext")(_on_text(lambda _, text, __: text))


@LIBRARY.function("inspect.getdoc")
def _getdoc(it: Interpreter, args: Args) -> Value:
    return it.call(it.external("inspect.cleandoc"), it.attribute(args.get(0), "__doc__"))


_TEMPLATE = LIBRARY.cls("string.Template", "template")


@_TEMPLATE.method("substitute", "safe_substitute")
def _substitute(it: Interpreter, template: Instance, args: Args) -> Value:
    values = it.new(Dict())
    containers.update(it, values, args.get(0))
    containers.update(it, values, it.record(**args.keywords))
    text = it.text(template.attrs.get("template", EMPTY))
    return formatting.dollars(it, text, lambda name: containers.lookup(it, values, Text.plain(name), MISSING))
