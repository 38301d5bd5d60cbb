"""Methods of strings, and the tags that tidy a template. Each character keeps its origin."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers, reshaping, splicing
from toolint.evaluate.core.choices import boolean, merge
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, Handler, Seq, Unknown, Value
from toolint.evaluate.script import texts
from toolint.evaluate.script.builtins import regexps
from toolint.model import EMPTY, HOLE, TRUE, Kind, Text
from toolint.project.limits import MAX_SLICED_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library()
TAGS = Library("dedent", "common-tags", "endent", "outdent", "strip-indent", "ts-dedent")
_Method = Callable[["ScriptInterpreter", Text, Args], Value]
_LONGEST_SPELT = 200  # characters; a shorter conditional text is taken as each string that it can be
_MAX_REPEATS = 1_000


def member(it: ScriptInterpreter, text: Text, name: str) -> Value:
    if name == "length":
        return it.each_spelling(text, partial(_length, it)) if len(text.flat) <= _LONGEST_SPELT else _length(it, text)
    if (method := _METHODS.get(name)) is None:
        return MISSING

    def handler(it: ScriptInterpreter, args: Args) -> Value:
        it.steps += splicing.steps_for(len(text.flat))
        if len(text.flat) > _LONGEST_SPELT or name.startswith("trim"):
            return method(it, text, args)
        return it.each_spelling(text, lambda one: method(it, it.text(one), args))

    return Builtin(name, handler)


def _length(it: ScriptInterpreter, value: Value) -> Value:
    text = it.text(value)
    if text.exact is not None:
        return len(text.exact.encode("utf-16-le", "replace")) // 2
    some = it.unknown("length", kind=Kind.UNCLEAR)
    it.logic.take_as_true(some)
    return merge(it.narrow(it.truth(text)), some, 0)


def _slice(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    start, end = args.get(0) or 0, args.get(1)
    if not isinstance(start, int) or not isinstance(end, int | None) or (text.holes and start):
        return it.unknown("slice(…)", kind=Kind.UNCLEAR)
    first, last, _ = slice(start, end).indices(len(text.flat))
    return text.slice(first, max(first, last))


def _substring(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    ends = [args.get(0) or 0, len(text.flat) if args.get(1) is None else args.get(1)]
    numbers = sorted(max(end, 0) for end in ends if isinstance(end, int))
    return _slice(it, text, args.with_arguments([*numbers] if len(numbers) == 2 else ends, {}))


def _character(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    at = args.get(0) or 0
    if not isinstance(at, int) or text.exact is None:
        return it.unknown("character", kind=Kind.UNCLEAR)
    return text.slice(at % len(text.flat), at % len(text.flat) + 1) if -len(text.flat) <= at < len(text.flat) else EMPTY


def _includes(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    wanted = it.string(args.get(0))
    if wanted is not None and (at := text.flat.find(wanted)) >= 0:
        return boolean(text.when_at(at, at + len(wanted)))
    return boolean(it.logic.undecided(args.get(0), "in", text, Kind.UNCLEAR)) if wanted is None or text.holes else False


def _affix(it: ScriptInterpreter, text: Text, args: Args, *, at_start: bool) -> Value:
    affix = it.string(args.get(0)) if len(args.positional) == 1 else None
    at = 0 if at_start else max(len(text.flat) - len(affix or ""), 0)
    end = text.flat[at : at + len(affix or "")]
    if affix is None or HOLE in end or text.when_at(at, at + len(end)) is not TRUE:
        return boolean(it.logic.undecided(text, "starts with" if at_start else "ends with", args.get(0)))
    return end == affix


def _query(answer: Callable[[str, str], int]) -> _Method:
    def method(it: ScriptInterpreter, text: Text, args: Args) -> Value:
        other = it.string(args.get(0)) if len(args.positional) == 1 else None
        return it.unknown("number") if text.exact is None or other is None else answer(text.exact, other)

    return method


def _split(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    separator, limit = args.get(0), args.get(1)
    if it.string(separator) == "" and len(text.flat) <= MAX_SLICED_ITEMS:
        spans = [(at, at + 1) for at in range(len(text.flat))]
    elif (matches := regexps.matches(it, separator, text, is_global=True)) is not None:
        cuts = (match for match in matches if match[0] or 0 < match.start() < len(text.flat))
        edges = [0, *(edge for match in cuts for edge in match.span()), len(text.flat)]
        spans = list(zip(edges[::2], edges[1::2], strict=True))
    else:
        return it.unknown("split(…)")
    return reshaping.parts(it, text, spans[: limit if isinstance(limit, int) else None])


def _pad(it: ScriptInterpreter, text: Text, args: Args, *, at_start: bool) -> Value:
    width, filler = args.get(0), " " if args.get(1) is None else it.string(args.get(1))
    if not isinstance(width, int) or width > _MAX_REPEATS or filler is None or text.exact is None:
        return text  # padding changes no word
    padding = Text.plain((filler * width)[: max(width - len(text.flat), 0)])
    return padding + text if at_start else text + padding


def _repeat(it: ScriptInterpreter, text: Text, args: Args) -> Value:
    times = args.get(0)
    return (
        splicing.joined(it, [text] * times) if isinstance(times, int) and times <= _MAX_REPEATS else it.unknown("text")
    )


_METHODS: dict[str, _Method] = {
    **dict.fromkeys(("at", "charAt"), _character),
    **dict.fromkeys(("toLocaleLowerCase", "toLowerCase"), lambda _, text, __: reshaping.in_case(text, "lower")),
    **dict.fromkeys(("toLocaleUpperCase", "toUpperCase"), lambda _, text, __: reshaping.in_case(text, "upper")),
    **dict.fromkeys(("normalize", "toString"), lambda _, text, __: text),
    "concat": lambda it, text, args: splicing.joined(it, [text, *map(it.text, args.positional)]),
    "endsWith": partial(_affix, at_start=False),
    "includes": _includes,
    "indexOf": _query(str.find),
    "lastIndexOf": _query(str.rfind),
    "localeCompare": _query(lambda one, other: (one.lower() > other.lower()) - (one.lower() < other.lower())),
    "match": lambda it, text, args: regexps.match(it, args.get(0), text),
    "matchAll": lambda it, text, args: regexps.match_all(it, args.get(0), text),
    "padEnd": partial(_pad, at_start=False),
    "padStart": partial(_pad, at_start=True),
    "repeat": _repeat,
    "replace": partial(regexps.replace, is_global=False),
    "replaceAll": partial(regexps.replace, is_global=True),
    "search": lambda it, *_: it.unknown("number"),
    "slice": _slice,
    "split": _split,
    "startsWith": partial(_affix, at_start=True),
    "substr": lambda it, *_: it.unknown("text"),
    "substring": _substring,
    "trim": lambda _, text, __: reshaping.trimmed(text),
    "trimEnd": lambda _, text, __: reshaping.trimmed(text, start=False),
    "trimStart": lambda _, text, __: reshaping.trimmed(text, end=False),
}


def _tag(tidy: Callable[[ScriptInterpreter, Text], Text]) -> Handler:
    """For a template, or for a string in parentheses."""

    def handler(it: ScriptInterpreter, args: Args) -> Value:
        first = args.get(0)
        if not isinstance(first, Seq):
            return first if isinstance(first, Unknown) else tidy(it, it.text(first))
        fixed = [it.text(each) for each in containers.certain_values(it, first) or [EMPTY]]
        return tidy(it, texts.filled(it, fixed, args.positional[1:]))

    return handler


def _one_line(it: ScriptInterpreter, text: Text) -> Text:
    return reshaping.trimmed(splicing.substitute(it, text, re.compile(r"\n\s*"), lambda _: Text.plain(" ")))


def _without_indents(it: ScriptInterpreter, text: Text) -> Text:
    return reshaping.trimmed(splicing.substitute(it, text, re.compile(r"(?m)^[ \t]+"), lambda _: EMPTY))


LIBRARY.function("String.raw")(_tag(lambda _, text: text))
TAGS.function("codeBlock", "dedent", "default", "outdent", "source", "stripIndent")(
    _tag(lambda _, text: reshaping.trimmed(reshaping.dedent(text)))
)
TAGS.function("oneLine")(_tag(_one_line))
TAGS.function("stripIndents")(_tag(_without_indents))
