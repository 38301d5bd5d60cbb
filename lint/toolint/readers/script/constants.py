"""Prompts in a scope's scripts that no role claims, and that some code uses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from toolint.evaluate.script.driver.in_place import value_at
from toolint.index.script.lookups import ScriptIndex, Site, mentions
from toolint.model import Span, Text
from toolint.readers.context import Context
from toolint.readers.files.placeholders import fill_placeholders
from toolint.readers.sweep.signs import ADDRESS, NAMED_PROMPT, PROMPT_WORDS, opens_as_prompt
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import WRAPPERS, ancestors, field, spelling

_LITERALS = ("string", "template_string")
_JOINS = ("binary_expression", "template_substitution", "template_string", "ternary_expression", *WRAPPERS)
_NAMED = f"(?:{'|'.join(PROMPT_WORDS)}){NAMED_PROMPT}"
_MIN_CHARACTERS = 80


def prompts_in_scripts(context: Context, paths: Sequence[str], shown: set[Span]) -> list[tuple[str, Text]]:
    """Each with its file."""
    it, found = context.script_reading.it, []
    for script in it.index.readable(paths):
        with context.guard.contained(f"the search for prompts in `{script.path}`"):
            for literal, whole, is_named in _candidates(script):
                if script.span(literal) in shown or not _is_used(it.index, Site(script, whole)):
                    continue
                value = value_at(it, Site(script, whole), it.limits.script_call_steps)
                with it.unconditionally():
                    text = it.text(value)
                if len(text.flat) >= _MIN_CHARACTERS and (is_named or opens_as_prompt(text.flat)):
                    found.append((script.path, fill_placeholders(text, {})))
    return found


def _candidates(script: Script) -> Iterator[tuple[Node, Node, bool]]:
    """A literal that opens as a prompt or is named as one, the expression that it is a part of, and which it is."""
    seen: set[int] = set()
    for pattern in (_NAMED, ADDRESS):
        for match in re.finditer(pattern.encode(), script.data):
            node = script.node_at(match.end() if pattern is _NAMED else match.start())
            literal = next((each for each in (node, node.parent) if each and each.type in _LITERALS), None)
            if literal is None:
                continue
            whole = literal
            while whole.parent is not None and whole.parent.type in _JOINS:
                whole = whole.parent
            if whole.id not in seen:
                seen.add(whole.id)
                yield literal, whole, pattern is _NAMED


def _is_used(index: ScriptIndex, site: Site) -> bool:
    """Whether anything names the top-level variable or function that holds it."""
    holders = [above for above in ancestors(site.node) if above.type in ("function_declaration", "variable_declarator")]
    name = spelling(field(holders[-1], "name")) if holders else ""
    if not name.isidentifier() or index.outline(site.script).exports.get("default") == name:
        return True
    return len(mentions(site.script, name)) > 1 or len(index.naming(name)) > 1
