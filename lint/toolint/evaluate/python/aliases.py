"""The names by which Pydantic takes a field, and lists it in a schema. Checked against Pydantic 2.14."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Class, Dict, Instance, Value, or_default
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()


def model_setting(cls: Class, name: str) -> Value:
    """From the `model_config` or the inner `Config` of a model or of its bases. None if none has it."""
    for holder in (base.attrs.get(key) for base in cls.mro for key in ("model_config", "Config")):
        if isinstance(holder, Dict) and name in holder.entries:
            return holder.entries[name].value
        if isinstance(holder, (Instance, Class)) and name in holder.attrs:
            return holder.attrs[name]
    return None


def alias_of(it: Interpreter, name: str, setting: Callable[[str], Value], cls: Class | None) -> str | None:
    """`setting` looks in the field's `Field(...)`. None if the alias can't be known."""
    alias = or_default(setting("validation_alias"), None) or or_default(setting("alias"), None)
    if alias is None and cls and (generator := model_setting(cls, "alias_generator")):
        if isinstance(generator, Instance):  # an `AliasGenerator`, with a function for each direction
            first = generator.call.get(0) if generator.call else None
            generator = generator.attrs.get("validation_alias") or generator.attrs.get("alias") or first
        alias = generator and it.call(generator, Text.plain(name))
    if isinstance(alias, Instance) and alias.call and alias.type_name.endswith(("AliasChoices", "AliasPath")):
        plain = (each for each in alias.call.positional if isinstance(each, Text))
        alias = next(plain, None) if alias.type_name.endswith("AliasChoices") else None
    return name if alias is None else it.string(alias)


def _pascal(name: str) -> str:
    return re.sub(r"(?<=[^\W_])_(?=[\dA-Z])", "", name.title())


def _camel(name: str) -> str:
    if re.fullmatch(r"[a-z](?:[A-Za-z]|\d(?![a-z]))*", name):
        return name
    return re.sub(r"\A_*[A-Z]", lambda first: first[0].lower(), _pascal(name))


def _generator(spell: Callable[[str], str]) -> Callable[[Interpreter, Args], Value]:
    return lambda it, args: Text.plain(spell(name)) if (name := it.string(args.get(0))) else it.unknown("alias")


LIBRARY.function("pydantic.alias_generators.to_pascal")(_generator(_pascal))
LIBRARY.function("pydantic.alias_generators.to_camel")(_generator(_camel))
