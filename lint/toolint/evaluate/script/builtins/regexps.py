"""`RegExp`, and the methods of strings that take one."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import matching, splicing
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, NULL, Args, Builtin, Function, Value
from toolint.evaluate.script.values import Native
from toolint.model import EMPTY, HOLE, Kind, Text

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library()
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_REFERENCE = re.compile(r"\$(?:(\$)|(&)|([1-9]\d?)|<(\w+)>)")


class RegExp(Native):
    name = "RegExp"
    class_names = ("RegExp",)

    def __init__(self, source: str | None, flags: str) -> None:
        super().__init__()
        self.source = source
        self.flags = flags

    def member(self, it: ScriptInterpreter, name: str) -> Value:
        if name == "test":
            return Builtin(name, lambda it, args: it.each_spelling(args.get(0), partial(self._test, it)))
        if name == "exec" and "g" not in self.flags:
            return Builtin(name, lambda it, args: match(it, self, it.text(args.get(0))))
        if name == "source" and self.source is not None:
            return Text.plain(self.source)
        return MISSING if name == "then" else it.unknown(name)

    def _test(self, it: ScriptInterpreter, value: Value) -> Value:
        text = it.text(value)
        found = None if text.exact is None else matches(it, self, text)
        return boolean(it.logic.undecided(value, "matches", self, Kind.UNCLEAR)) if found is None else bool(found)


@LIBRARY.function("RegExp")
def _regexp(it: ScriptInterpreter, args: Args) -> Value:
    return it.new(RegExp(it.string(args.get(0)), it.string(args.get(1)) or ""))


def matches(it: ScriptInterpreter, pattern: Value, text: Text, *, is_global: bool = False) -> list[Any] | None:
    """`pattern` may also be a string. None when the matches can't be known."""
    if isinstance(pattern, RegExp) and pattern.source is not None:
        flags = sum(flag for letter, flag in _FLAGS.items() if letter in pattern.flags)
        source = pattern.source.replace("[^]", r"[\s\S]")
        found = matching.find(it, "finditer", source, text, flags)
        is_global |= "g" in pattern.flags
    elif (wanted := it.string(pattern)) is not None:
        found = list(re.finditer(re.escape(wanted), text.flat)) if wanted else []
    else:
        return None
    return found if found is None or is_global else found[:1]


def match(it: ScriptInterpreter, pattern: Value, text: Text) -> Value:
    found = matches(it, pattern, text) if text.exact is not None else None
    if found is None or not isinstance(pattern, RegExp) or (found and found[0].groupdict()):
        return matching.unknown_match(it, text)
    if "g" in pattern.flags and found:
        return it.seq(text.slice(*each.span()) for each in found)
    return it.seq(_groups(found[0], text)) if found else NULL


def match_all(it: ScriptInterpreter, pattern: Value, text: Text) -> Value:
    found = matches(it, pattern, text, is_global=True) if text.exact is not None else None
    return matching.unknown_match(it, text) if found is None else it.seq(it.seq(_groups(each, text)) for each in found)


def replace(it: ScriptInterpreter, text: Text, args: Args, *, is_global: bool) -> Value:
    new = args.get(1)

    def fill(found: Any) -> Text:
        if isinstance(new, (Function, Builtin)):
            return it.text(it.call(new, *_groups(found, text), found.start(), text))
        return splicing.substitute(it, it.text(new), _REFERENCE, partial(_referred, found, text))

    def one(pattern: Value) -> Value:
        found = matches(it, pattern, text, is_global=is_global)
        if found is None:
            return splicing.hole(it, it.unknown("replace(…)", "what is replaced is known only at run time"))
        # What a pattern makes of a hole is another hole, so a match that is nothing but holes stays.
        return splicing.splice(it, text, [each for each in found if not each[0] or each[0].strip(HOLE)], fill)

    return it.each(args.get(0), one)


def _groups(found: Any, text: Text) -> list[Value]:
    return [matching.group(found, text, number) for number in range(len(found.groups()) + 1)]


def _referred(found: Any, text: Text, reference: re.Match[str]) -> Text:
    dollar, whole, number, name = reference.groups()
    if dollar or (number and int(number) > len(found.groups())):
        return Text.plain(dollar or reference[0])
    return matching.group(found, text, 0 if whole else name or int(number)) or EMPTY
