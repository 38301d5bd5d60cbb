"""Models of the built-ins, the standard library, and the few other libraries that any project may use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.values import MISSING, Builtin, Class, Dict, FilePath, Instance, Seq, Value
from toolint.evaluate.python import aliases
from toolint.evaluate.python.stdlib import (
    builtin_functions,
    collection_methods,
    concurrency,
    data,
    environment,
    functional,
    importing,
    paths,
    patterns,
    reflection,
    signatures,
    strings,
    templates,
)
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

STANDARD_LIBRARIES = (
    aliases.LIBRARY,
    builtin_functions.LIBRARY,
    collection_methods.LIBRARY,
    concurrency.LIBRARY,
    data.LIBRARY,
    environment.LIBRARY,
    functional.LIBRARY,
    importing.LIBRARY,
    paths.LIBRARY,
    patterns.LIBRARY,
    reflection.LIBRARY,
    signatures.LIBRARY,
    strings.LIBRARY,
    templates.LIBRARY,
)


def method_of(it: Interpreter, owner: Value, name: str) -> Value:
    """An attribute of a value of a built-in type, or MISSING."""
    if isinstance(owner, Text):
        return strings.method(owner, name)
    if isinstance(owner, Seq) and (on_sequence := collection_methods.SEQUENCE_METHODS.get(name)):
        return Builtin(name, lambda it, args: on_sequence(it, owner, args))
    if isinstance(owner, Dict) and (on_mapping := collection_methods.DICT_METHODS.get(name)):
        return Builtin(name, lambda it, args: on_mapping(it, owner, args))
    if isinstance(owner, FilePath):
        return paths.attribute(it, owner, name)
    if isinstance(owner, (Instance, Class)):
        return data.model_method(owner, name)
    return MISSING
