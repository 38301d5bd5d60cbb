"""Jinja's filters. Those that mostly carry prose or tool lists are modelled; jinja2 runs the rest on known data."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, plain, splicing
from toolint.evaluate.core.values import MISSING, Args, Dict, Item, Seq, Unknown, Value, name_of
from toolint.evaluate.jinja import predicates
from toolint.evaluate.jinja.parsing import environment
from toolint.evaluate.jinja.runtime import UNDEFINED, shown
from toolint.evaluate.python import formatting, volatility
from toolint.model import TRUE, Text

if TYPE_CHECKING:
    from toolint.evaluate.jinja.expressions import Evaluator

Filter = Callable[["Evaluator", Value, Args], Value]
_MAX_WIDTH = 10_000
_MAX_GROWTH = 2**22  # a filter's input size times its largest argument
_MAX_DEPTH = 20
_KEEP_WORDS = frozenset({"center", "e", "escape", "forceescape", "striptags", "truncate", "wordwrap"})
_KEEP_ITEMS = frozenset({"sort", "unique"})


class _NotPlain(Exception):
    pass


def apply(jinja: Evaluator, name: str, value: Value, args: Args) -> Value:
    it = jinja.it
    if (added := jinja.setup.added("filters", name)) is not MISSING:
        return jinja.call(added, args.after(value))
    if name in _FILTERS:
        return _FILTERS[name](jinja, value, args)
    return it.each(value, lambda option: _other(jinja, name, option, args))


def _other(jinja: Evaluator, name: str, value: Value, args: Args) -> Value:
    it = jinja.it
    if (result := _run_on_data(jinja, name, value, args)) is not MISSING:
        return result
    if name in _KEEP_WORDS:
        return shown(it, value)
    if name in _KEEP_ITEMS:
        return containers.collect(it, it.items(value))
    if name == "dictsort":
        return _FILTERS["items"](jinja, value, args)
    if name == "reverse" and isinstance(value, Seq):
        return containers.collect(it, it.items(value)[::-1])
    if name in ("tojson", "pprint") and isinstance(value, (Text, Seq, Dict)):
        return formatting.dump(it, value, '"')
    if isinstance(value, Unknown):
        return value.derived(f"|{name}", stable=not args.values())
    unknown = jinja.unknown(f"{name_of(value)}|{name}", f"the filter `{name}` can't be evaluated here")
    unknown.carries = (value,)
    return unknown


def _run_on_data(jinja: Evaluator, name: str, value: Value, args: Args) -> Value:
    """MISSING unless it is a filter of jinja2's own, and all that it is given is plain data."""
    it, own = jinja.it, environment(())
    texts: dict[str, Text] = {}

    def data(part: Value, depth: int = 0) -> Any:
        it.steps += 1
        part = it.settle(part)
        if depth > _MAX_DEPTH or it.is_spent:
            raise _NotPlain
        if part is UNDEFINED:
            return own.undefined()
        if part is None or isinstance(part, (int, float)):
            return part
        if isinstance(part, Text) and (string := it.string(part)) is not None:
            it.steps += len(string) >> 8
            texts.setdefault(string, part)
            return string
        if isinstance(part, Seq) and (values := containers.certain_values(it, part)) is not None:
            return (tuple if part.kind == "tuple" else list)(data(each, depth + 1) for each in values)
        if isinstance(part, Dict) and not part.open:
            entries = containers.entries_of(it, part)
            if all(entry.when is TRUE for entry in entries):
                return {data(entry.key, depth + 1): data(entry.value, depth + 1) for entry in entries}
        raise _NotPlain

    def restored(part: Any) -> Value:
        if isinstance(part, str):
            return texts.get(part) or _traced(str(part), Text.concat(texts.values(), " "))
        if isinstance(part, dict):
            made = it.record()
            for key, inner in part.items():
                containers.store(it, made, restored(key), restored(inner))
            return made
        if hasattr(part, "grouper"):
            return it.seq((restored(part.grouper), restored(part.list)), "tuple")
        if isinstance(part, (list, tuple, Iterator)):
            return it.seq([restored(each) for each in part], "tuple" if isinstance(part, tuple) else "list")
        return UNDEFINED if isinstance(part, own.undefined) else plain.from_data(it, part)

    if name not in own.filters or name == "random":
        return MISSING
    try:
        subject, positional = data(value), [data(argument) for argument in args.positional]
        keywords = {key: data(argument) for key, argument in args.keywords.items()}
        sizes = [abs(each) if isinstance(each, int) else len(str(each)) for each in (*positional, *keywords.values())]
        if max(sizes, default=1) > _MAX_WIDTH or max(sizes, default=1) * len(str(subject)) > _MAX_GROWTH:
            return MISSING
        return restored(own.call_filter(name, subject, positional, keywords))
    except Exception:  # a filter can raise anything on data that it was not made for
        return MISSING


def _traced(result: str, source: Text) -> Text:
    """`result`, whose words keep the origin that they have in `source`."""
    places: dict[str, list[int]] = {}
    for word in reversed(list(re.finditer(r"\w+", source.flat))):
        places.setdefault(word[0], []).append(word.start())
    parts = []
    for part in re.split(r"(\w+)", result):
        starts = places.get(part, [])
        start = starts.pop() if len(starts) > 1 else starts[0] if starts else None
        parts.append(Text.plain(part) if start is None else source.slice(start, start + len(part)))
    return Text.concat(parts)


def _method(name: str) -> Filter:
    return lambda jinja, value, args: jinja.it.call(jinja.it.attribute(shown(jinja.it, value), name), *args.values())


def _builtin(name: str) -> Filter:
    return lambda jinja, value, _: jinja.it.call(jinja.it.external(f"builtins.{name}"), value)


def _default(jinja: Evaluator, value: Value, args: Args) -> Value:
    it = jinja.it
    stays = predicates.is_defined(jinja, value) & (~it.truth(args.get(1, "boolean")) | it.truth(value))
    return it.branch(stays, lambda: it.settle(value), lambda: args.get(0, "default_value", Text()))


def _part(jinja: Evaluator, value: Value, path: Value) -> Value:
    """What a filter's `attribute` argument picks."""
    dotted = jinja.it.string(path)
    if dotted is None:
        return value if path is None else jinja.member(value, path)
    for step in dotted.split("."):
        value = jinja.member(value, int(step[:9]) if step.isdecimal() else Text.plain(step))
    return value


def _mapped(jinja: Evaluator, value: Value, change: Callable[[Value], Value]) -> list[Item]:
    it = jinja.it
    return [
        item if item.many else Item(item.when, it.under(item.when, lambda item=item: change(item.value)))  # type: ignore[misc]
        for item in it.items(value)
    ]


def _join(jinja: Evaluator, value: Value, args: Args) -> Value:
    it = jinja.it
    items = _mapped(jinja, value, lambda each: shown(it, _part(jinja, each, args.get(1, "attribute"))))
    return volatility.in_order_of(value, splicing.join(it, shown(it, args.get(0, "d", Text())), items), args.span)


def _rest(args: Args, skipped: int) -> Args:
    return Args(args.positional[skipped:], args.keywords, args.span)


def _map(jinja: Evaluator, value: Value, args: Args) -> Value:
    def change(each: Value) -> Value:
        if args.positional:
            return apply(jinja, jinja.it.string(args.get(0)) or "?", each, _rest(args, 1))
        part, default = _part(jinja, each, args.get(None, "attribute")), args.get(None, "default")
        return part if default is None else _default(jinja, part, Args([default], {}, args.span))

    return containers.collect(jinja.it, _mapped(jinja, value, change))


def _selector(*, keeps: bool, by_attribute: bool) -> Filter:
    def select(jinja: Evaluator, value: Value, args: Args) -> Value:
        it, kept = jinja.it, []
        name, rest = args.get(int(by_attribute)), _rest(args, by_attribute + 1)
        with it.filtering():
            for item in it.items(value):
                if item.many:
                    kept.append(item)
                    continue
                part = _part(jinja, item.value, args.get(0)) if by_attribute else item.value
                holds = it.truth(part) if name is None else predicates.test(jinja, it.string(name) or "?", part, rest)
                kept.append(item._replace(when=item.when & (holds if keeps else ~holds)))
        return containers.collect(it, kept)

    return select


def _indent(jinja: Evaluator, value: Value, args: Args) -> Value:
    it = jinja.it
    width, text = args.get(0, "width", 4), shown(it, value)
    margin = Text.plain(" " * min(width, _MAX_WIDTH)) if isinstance(width, int) else shown(it, width)
    breaks = re.compile(r"\n" if it.truth(args.get(2, "blank")) is TRUE else r"\n(?=[^\n])")
    indented = splicing.substitute(it, text, breaks, lambda _: Text.plain("\n") + margin)
    return margin.only_when(it.truth(args.get(1, "first"))) + indented


def _format(jinja: Evaluator, value: Value, args: Args) -> Value:
    it = jinja.it
    values = it.record(**args.keywords) if args.keywords else it.seq(args.positional, "tuple")
    return formatting.percent(it, shown(it, value), values)


def _items(jinja: Evaluator, value: Value, args: Args) -> Value:
    it = jinja.it
    return it.each(value, lambda one: one if one is UNDEFINED else it.call(it.attribute(one, "items")))


_FILTERS: dict[str, Filter] = {
    **{name: _method(name) for name in ("capitalize", "lower", "replace", "upper")},
    **dict.fromkeys(("count", "length"), _builtin("len")),
    **dict.fromkeys(("d", "default"), _default),
    **dict.fromkeys(("safe", "string"), lambda jinja, value, _: shown(jinja.it, value)),
    "attr": lambda jinja, value, args: jinja.member(value, args.get(0, "name"), dotted=True),
    "first": lambda jinja, value, _: containers.first(jinja.it, jinja.it.items(value), UNDEFINED),
    "format": _format,
    "indent": _indent,
    "items": _items,
    "join": _join,
    "last": lambda jinja, value, _: containers.first(jinja.it, jinja.it.items(value)[::-1], UNDEFINED),
    "list": _builtin("list"),
    "map": _map,
    "reject": _selector(keeps=False, by_attribute=False),
    "rejectattr": _selector(keeps=False, by_attribute=True),
    "select": _selector(keeps=True, by_attribute=False),
    "selectattr": _selector(keeps=True, by_attribute=True),
    "trim": _method("strip"),
}
