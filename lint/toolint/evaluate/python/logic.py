"""Python's own truth, equality and membership."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.keys import NO_KEY, key_of
from toolint.evaluate.core.logic import SCALARS, Logic
from toolint.evaluate.core.values import (
    MISSING,
    Bound,
    Choice,
    Class,
    Dict,
    External,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    last_name,
)
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


class PythonLogic(Logic):
    it: Interpreter

    def _truth_of_object(self, value: Value) -> Condition:
        if isinstance(value, (Seq, Dict)):
            if isinstance(value, Seq) and value.items and value.items[0][::2] == (TRUE, False):
                return TRUE
            items = self.it.items(value) if not (isinstance(value, Dict) and value.unlisted) else [Item(TRUE, None)]
            return any_of(item.when & self.truth(item.value) if item.many else item.when for item in items)
        if isinstance(value, Instance) and value.cls:
            for name in ("__bool__", "__len__"):
                if (method := value.cls.lookup(name)) is not MISSING:
                    return self.truth(self.it.call(Bound(method, value)))
        return TRUE

    def identical(self, left: Value, right: Value) -> Condition:
        if left is None or right is None:
            return self.is_none(right if left is None else left)
        return self._for_each(left, lambda one: self._for_each(right, lambda other: self._identical(one, other)))

    def contains(self, container: Value, wanted: Value) -> Condition:
        return self._for_each(container, lambda one: self._for_each(wanted, lambda other: self._contains(one, other)))

    def _identical(self, left: Value, right: Value) -> Condition:
        both_objects = isinstance(left, Instance) and isinstance(right, Instance)
        if both_objects or isinstance(left, (Seq, Dict)) or isinstance(right, (Seq, Dict)):
            return TRUE if left is right else FALSE
        return self._equal(left, right)

    def _equal(self, left: Value, right: Value) -> Condition:
        if left is right:
            return TRUE
        if isinstance(left, Instance) and left.cls and (same := self._equal_objects(left, left.cls, right)):
            return same
        if isinstance(left, Seq) and isinstance(right, Seq) and {left.kind, right.kind} == {"list", "tuple"}:
            return FALSE
        if (same := self._equal_by_key(left, right)) is not None:
            return same
        if isinstance(left, Dict) and isinstance(right, Dict):
            # Two schemas that differ in one known string differ, whatever else they hold.
            for key, entry in left.entries.items():
                if key in right.entries and self._equal_if_plain(entry.value, right.entries[key].value) is FALSE:
                    return FALSE
        elif not isinstance(left, Unknown) and not isinstance(right, Unknown) and type(left) is not type(right):
            return FALSE
        return self.undecided(left, "==", right)

    def _equal_objects(self, left: Instance, cls: Class, right: Value) -> Condition | None:
        """None if the class compares by identity."""
        if (method := cls.lookup("__eq__")) is not MISSING:
            answer = self.it.call(Bound(method, left), right)
            return FALSE if last_name(answer) == "NotImplemented" else self.truth(answer)
        by_fields = cls.is_dataclass or cls.foreign_names & {"BaseModel", "NamedTuple"}
        if not (by_fields and isinstance(right, Instance) and right.cls is cls):
            return None
        pairs = [(key_of(left.attrs.get(name)), key_of(right.attrs.get(name))) for name in cls.all_fields()]
        if all(one is not NO_KEY and one == other for one, other in pairs):
            return TRUE
        plain = (str, *SCALARS)
        differs = any(isinstance(one, plain) and isinstance(other, plain) and one != other for one, other in pairs)
        return FALSE if differs else self.undecided(left, "==", right, Kind.UNCLEAR)

    def _equal_if_plain(self, left: Value, right: Value) -> Condition | None:
        self.it.steps += 1
        if isinstance(left, Choice) or isinstance(right, Choice) or (isinstance(left, Dict) and self.it.is_spent):
            return None
        return self._equal(left, right)

    def _contains(self, container: Value, wanted: Value) -> Condition:
        it = self.it
        if isinstance(container, Instance):
            method = it.attribute(container, "__contains__", None)
            if method is not None and not isinstance(method, Unknown):
                return self.truth(it.call(method, wanted))
        if isinstance(container, Text) and (needle := it.string(wanted)) is not None:
            if (at := container.flat.find(needle)) >= 0:
                return container.when_at(at, at + len(needle))
            if not container.holes:
                return FALSE
        if isinstance(container, (Text, Unknown, External)):
            return self.undecided(wanted, "in", container, Kind.UNCLEAR)
        return self.is_among(container, wanted)
