"""Notices a name that a loop looks up in vain while it fills a list.

In `[REGISTRY[name] for name in WANTED if name in REGISTRY]`, a misspelt name is skipped without a word. The list
remembers each such Skip, so that a rule can report it if the list becomes a role's tools.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.choices import options
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import Dict, Seq, Value
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

_MAX_SKIPS = 50


class Skip(NamedTuple):
    names: tuple[Text, ...]  # each under the Condition of its being asked for
    found: tuple[str, ...]  # the names beside them that did add something
    tables: tuple[Dict, ...]  # where they were looked up


class _Test(NamedTuple):
    name: str
    among: Value
    may_hold: bool


class Round:
    """What one pass through a loop's body has tested, and which containers it has added to."""

    def __init__(self, item: Text | None) -> None:
        self.item = item
        self.tests: list[_Test] = []
        self.filled: dict[Seq | Dict, None] = {}


def note_test(it: Evaluator, wanted: Value, among: Value, may_hold: bool) -> None:
    """`among` is a container, or the one value that `wanted` was compared with."""
    if it.probe or (text := as_string(it.settle(wanted))) is None or text.exact is None:
        return
    if may_hold:
        it.matched.add(text.exact)
    if it.round:
        it.round.tests.append(_Test(text.exact, among, may_hold))


def note_fallback(it: Evaluator, table: Dict, default: Value) -> None:
    if not it.probe and (text := as_string(default)) is not None and text.exact:
        it.fallbacks[text.exact] = table


def note_addition(it: Evaluator, container: Seq | Dict) -> None:
    if it.round:
        it.round.filled[container] = None


def skips_of(value: Value) -> list[Skip]:
    return [skip for _, option in options(value) if isinstance(option, (Seq, Dict)) for skip in option.skips]


def inherit(it: Evaluator, made: Value, *sources: Value) -> Value:
    """What is made of a list's items lacks what that list lacks."""
    if it.has_skips and isinstance(made, (Seq, Dict)):
        for source in sources:
            _attach(made, skips_of(source))
    return made


def _attach(container: Seq | Dict, skips: list[Skip]) -> None:
    new = [skip for skip in skips if not any(skip is known for known in container.skips)]
    container.skips = (*container.skips, *new)[:_MAX_SKIPS]


class Watch:
    """Follows one loop."""

    def __init__(self, it: Evaluator, source: Value) -> None:
        self.it = it
        self.source = source
        self.rounds: list[Round] = []
        self.is_closed = True

    def run(self, item: Value, many: bool, body: Callable[[], object]) -> None:
        it, outer = self.it, self.it.round
        if it.probe:
            body()
            return
        text = as_string(item)
        it.round = current = Round(text.only_when(it.path) if text is not None and text.exact else None)
        self.rounds.append(current)
        self.is_closed &= not many
        try:
            body()
        finally:
            it.round = outer
        if outer:
            outer.filled |= current.filled
            outer.tests += [test for test in current.tests if outer.item and test.name == outer.item.flat]

    def finish(self) -> None:
        filled = {container: None for each in self.rounds for container in each.filled}
        if not filled:
            return
        skips = [skip for skip in (self._by_name(), self._by_filter()) if skip and skip.names and skip.found]
        self.it.has_skips |= bool(skips)
        if self.it.has_skips:
            skips += skips_of(self.source)
            for container in filled:
                _attach(container, skips)

    def _by_name(self) -> Skip:
        """The loop runs over names, and looks each one up."""
        names, found = [], []
        tables: dict[Dict, None] = {}
        for each in self.rounds:
            tests = [test for test in each.tests if each.item and test.name == each.item.flat]
            if each.item is None or not tests:
                continue
            tables |= {test.among: None for test in tests if isinstance(test.among, Dict)}
            if any(test.may_hold for test in tests):
                found += [each.item.flat] if each.filled else []
            elif not each.filled:
                names.append(each.item)
        return Skip(tuple(names), tuple(found), tuple(tables))

    def _by_filter(self) -> Skip | None:
        """The loop runs over everything there is, and keeps what a list of names asks for."""
        first = next((each.tests for each in self.rounds if each.tests), [])
        for wanted in (test.among for test in first if self.is_closed):
            if not any(isinstance(option, Seq) for _, option in options(wanted)):
                continue
            tests = [next((test for test in each.tests if _is_same(test.among, wanted)), None) for each in self.rounds]
            pairs = [(test, each) for test, each in zip(tests, self.rounds, strict=True) if test]
            # With `tool.is_core or tool.name in pinned`, some are kept before the list is asked.
            is_untested = any(not (test or each.filled) for test, each in zip(tests, self.rounds, strict=True))
            if is_untested or any(each.filled and not test.may_hold for test, each in pairs):
                continue
            tested = {test.name for test, _ in pairs}
            asked = [(as_string(item.value), item.when) for item in self.it.items(wanted)]
            names = [text.only_when(when) for text, when in asked if text and text.exact and text.exact not in tested]
            found = [test.name for test, each in pairs if each.filled]
            return Skip(tuple(names), tuple(found), (self.source,) if isinstance(self.source, Dict) else ())
        return None


def _is_same(one: Value, other: Value) -> bool:
    """A list that is written in the test itself is made anew in each round."""
    return one is other or (isinstance(one, Seq) and isinstance(other, Seq) and one.span == other.span)
