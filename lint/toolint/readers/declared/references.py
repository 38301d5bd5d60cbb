"""Picks the language in which a `module:name` reference of the config is evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.model import Fault
from toolint.project.scripts import is_script
from toolint.readers.context import Context

if TYPE_CHECKING:
    from toolint.readers.declared.code import CodeReference
    from toolint.readers.declared.script_code import ScriptReference

# Under which a catalogue's entry may give a model's context size.
CONTEXT_FIELDS = ("context", "context_length", "context_size", "context_window", "num_ctx", "n_ctx", "ctx")


def reference_to(context: Context, spelling: str) -> CodeReference | ScriptReference:
    if is_script(spelling.rpartition(":")[0]):
        from toolint.readers.declared.script_code import ScriptReference

        return ScriptReference(context, spelling)
    from toolint.readers.declared.code import CodeReference

    return CodeReference(context, spelling)


def faults_for(context: Context, spelling: str) -> list[Fault]:
    """The list to which evaluating the reference adds the files that it can't read."""
    return (context.script_reading if is_script(spelling.rpartition(":")[0]) else context.reading).faults
