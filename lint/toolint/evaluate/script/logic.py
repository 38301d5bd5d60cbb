"""JavaScript's own truth and equality."""

from __future__ import annotations

from toolint.evaluate.core.logic import Logic
from toolint.evaluate.core.values import NULL, Dict, External, Null, Object, Seq, Unknown, Value
from toolint.model import FALSE, TRUE, Condition, Kind, Text
from toolint.model.condition import atom

NOT_YET = "not yet added: "  # opens the subject of an atom that is false until the program has run for a while


class ScriptLogic(Logic):
    def loosely_equal(self, left: Value, right: Value) -> Condition:
        for one, other in ((left, right), (right, left)):
            if one is None or one is NULL:
                return self.is_none(other)
            if isinstance(one, (int, float)) and isinstance(other, Text) and other.exact is not None:
                return TRUE if one == number_in(other.exact) else FALSE
            if isinstance(one, bool) and isinstance(other, (int, float)):
                return TRUE if one == other else FALSE
        return self.equal(left, right)

    def contains(self, container: Seq | Dict, wanted: Value) -> Condition:
        return self._for_each(wanted, lambda one: self.is_among(container, one))

    def is_added_later(self, collection: str, name: str) -> Condition:
        """That a collection which starts empty has come to hold a name."""
        words = f"`{collection}` holds {name}", f"`{collection}` does not hold {name}"
        return atom(Kind.UNCLEAR, f"{NOT_YET}{collection}:{name}", *words)

    def take_as_true(self, unknown: Unknown) -> None:
        """It is known only not to be 0 or empty."""
        self._tests[unknown.symbol] = TRUE
        self._tests[unknown.symbol, "==", 0] = FALSE

    def _truth_of_object(self, value: Value) -> Condition:
        return FALSE if value is NULL or value != value else TRUE  # only NaN differs from itself

    def _is_none(self, value: Value) -> Condition:
        return TRUE if value is NULL else super()._is_none(value)

    def _equal(self, left: Value, right: Value) -> Condition:
        if isinstance(left, (int, float)) and isinstance(right, (int, float)):
            return TRUE if left == right and isinstance(left, bool) == isinstance(right, bool) else FALSE
        if left is right:
            return TRUE
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Unknown) and isinstance(other, Null):
                return self._is_none(one)
            if isinstance(one, Unknown) and type(other) is int and other in (0, 1):
                return self.equals(one, other)
            if isinstance(one, External) and not isinstance(other, External):
                return FALSE if other is None or other is NULL else self.undecided(left, "===", right)
        is_unknown = isinstance(left, Unknown) or isinstance(right, Unknown)
        if isinstance(left, (Seq, Dict, Object)) or isinstance(right, (Seq, Dict, Object)):
            return self.undecided(left, "===", right) if is_unknown else FALSE
        if (same := self._equal_by_key(left, right)) is not None:
            return same
        return self.undecided(left, "===", right) if is_unknown or type(left) is type(right) else FALSE


def number_in(text: str) -> int | float:
    """What `Number(text)` gives."""
    spelt = text.strip() or "0"
    try:
        number = float(int(spelt, 0) if spelt[:2].lower() in ("0x", "0o", "0b") else spelt)
    except (ValueError, OverflowError):
        return float("nan")
    return whole_if_possible(number)


def whole_if_possible(number: float) -> int | float:
    """Scripts have one type of number. Whole ones are kept as `int`, so that they can count and index."""
    return int(number) if abs(number) < 2**53 and number == int(number) else float(number)
