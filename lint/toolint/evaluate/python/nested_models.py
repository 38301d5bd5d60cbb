"""Pydantic makes a model of a dict that is given for a field of that type, as when settings are read from a file."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.values import Class, Dict, Field, Generic, Seq, Value, last_name, parts_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_WRAPPERS = frozenset({"Annotated", "Optional", "Union"})


def parsed(it: Interpreter, field: Field, value: Value) -> Value:
    if not any(isinstance(each, Dict) for each in (value, *parts_of(value))):
        return value
    from toolint.evaluate.python.schemas import annotation_value

    return _as(it, annotation_value(it, field.annotation, field.env), value)


def _as(it: Interpreter, kind: Value, value: Value) -> Value:
    return it.each(value, partial(_one_as, it, kind)) if _holds_a_model(kind) and not it.is_spent else value


def _one_as(it: Interpreter, kind: Value, value: Value) -> Value:
    if isinstance(kind, Class):
        return it.call(it.attribute(kind, "model_validate"), value) if isinstance(value, Dict) else value
    assert isinstance(kind, Generic)
    models = list(filter(_holds_a_model, kind.parameters))
    if len(models) > 1:  # which of them fits is for the validator to say
        return value
    if last_name(kind) in _WRAPPERS:
        return _as(it, models[0], value)
    if not isinstance(value, (Seq, Dict)):
        return value
    made = containers.copy(it, value)
    if isinstance(made, Seq):
        made.items = [each._replace(value=_as(it, models[0], each.value)) for each in made.items]
    elif isinstance(made, Dict):
        made.entries = {key: each._replace(value=_as(it, models[0], each.value)) for key, each in made.entries.items()}
    return made


def _holds_a_model(kind: Value) -> bool:
    if isinstance(kind, Generic):
        return any(map(_holds_a_model, kind.parameters))
    return isinstance(kind, Class) and "BaseModel" in kind.foreign_names
