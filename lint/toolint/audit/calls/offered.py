"""The tools that one logged request offered, and a quick check of a call's arguments against their schemas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from toolint.audit.calls.steps import Step, steps_among
from toolint.model import Exposure, Offer

NOT_RECORDED = "(not recorded)"  # the one key of arguments that a trace left out

_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": (str, int, float), "integer": (int, float), "number": (int, float), "boolean": bool, "array": list,
    "object": dict,
}  # fmt: skip
_COERCED = r"(?i)-?[\d.]+$|true$|false$|[\[{]"  # strings that most harnesses turn into the type that is wanted


class Offered:
    def __init__(self, offers: Mapping[str, Offer], is_complete: bool, key: int) -> None:
        self.offers = offers
        self.is_complete = is_complete
        self.key = key  # equal for equal lists of definitions
        self.shown = frozenset(name for name, offer in offers.items() if offer.exposure is Exposure.VISIBLE)

    @cached_property
    def steps(self) -> Mapping[str, list[Step]]:
        return steps_among(self.offers)

    @cached_property
    def text(self) -> str:
        """What any chat template shows of the tools, without its own notation."""
        tools = (offer.tool for name, offer in self.offers.items() if name in self.shown and not offer.tool.builtin)
        texts = (
            (each.name, each.description.flat, *each.parameters, *(t.flat for t in each.parameter_texts))
            for each in tools
        )
        return " ".join(text for parts in texts for text in parts)

    def lacks(self, name: str) -> bool:
        return self.is_complete and name not in self.offers

    def refuses(self, name: str, arguments: Mapping[str, Any]) -> bool:
        offer = self.offers.get(name)
        return bool(
            offer
            and offer.tool.schema
            and NOT_RECORDED not in arguments
            and _breaks_schema(arguments, offer.tool.schema)
        )


NO_TOOLS = Offered({}, False, 0)


def _breaks_schema(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> bool:
    """Looks at the top level alone, where a model's slips are. A full validator would take most of a run's time."""
    properties, required = schema.get("properties"), schema.get("required")
    properties = properties if type(properties) is dict else {}
    for name in required if type(required) is list else ():
        if type(name) is str and name not in arguments and not _has_default(properties.get(name)):
            return True
    if schema.get("additionalProperties") is False and not arguments.keys() <= properties.keys():
        return True
    return any(_is_unfit(value, properties.get(name)) for name, value in arguments.items())


def _is_unfit(value: object, wanted: object) -> bool:
    if value is None or type(wanted) is not dict:
        return False
    if not isinstance(value, _TYPES.get(str(wanted.get("type")), object)):
        return not (type(value) is str and re.match(_COERCED, value))
    return type(choices := wanted.get("enum")) is list and value not in choices


def _has_default(wanted: object) -> bool:
    return type(wanted) is dict and "default" in wanted
