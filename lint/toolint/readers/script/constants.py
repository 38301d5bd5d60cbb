"""Prompts in a scope's scripts that no role claims, and that some code uses."""

from __future__ import annotations

from collections.abc import Sequence

from toolint.evaluate.script.driver.in_place import value_at
from toolint.index.script.shapes import is_used, prompt_literals
from toolint.model import Span, Text
from toolint.readers.context import Context
from toolint.readers.files.placeholders import fill_placeholders
from toolint.readers.sweep.signs import ADDRESS, NAMED_PROMPT, PROMPT_WORDS, opens_as_prompt

_NAMED = f"(?:{'|'.join(PROMPT_WORDS)}){NAMED_PROMPT}"
_MIN_CHARACTERS = 80


def prompts_in_scripts(context: Context, paths: Sequence[str], shown: set[Span]) -> list[tuple[str, Text]]:
    """Each with its file."""
    it, found = context.script_reading.it, []
    for script in it.index.readable(paths):
        with context.guard.contained(f"the search for prompts in `{script.path}`"):
            for literal, whole, is_named in prompt_literals(script, _NAMED, ADDRESS):
                if literal.span in shown or not is_used(it.index, whole):
                    continue
                value = value_at(it, whole, it.limits.script_call_steps)
                with it.unconditionally():
                    text = it.text(value)
                if len(text.flat) >= _MIN_CHARACTERS and (is_named or opens_as_prompt(text.flat)):
                    found.append((script.path, fill_placeholders(text, {})))
    return found
