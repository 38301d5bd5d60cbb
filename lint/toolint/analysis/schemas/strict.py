"""The subset of JSON Schema that an API takes with `strict: true`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from toolint.analysis.schemas.nodes import Node, is_known, place_of, referred, walk
from toolint.analysis.schemas.targets import Flaw, Limits

_OR_LOOSE = "or turn `strict` off."
_REMEDIES = {"oneOf": "Use `anyOf`", "anyOf": "Move that into each branch", "$ref": "Write the definition in place"}
# An escape, a character class, whose content is literal, or the start of a look-around.
_PATTERN_PART = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]?|\(\?<?[=!]")


def strict_flaws(nodes: Sequence[Node], api: Limits, *, is_complete: bool) -> Iterator[Flaw]:
    """`nodes` starts with the root."""
    rules, mode = api["strict"], f"{api['maker']}'s strict mode"
    for node in nodes:
        if not node.is_written:
            continue
        if "object" in node.types:
            yield from _object_flaws(node, rules, mode, is_complete)
        for keyword, shown in _unsupported(node, rules):
            fix = f"{_REMEDIES.get(keyword, 'Say it in the description instead')}, {_OR_LOOSE}"
            is_certain = keyword not in rules.get("doubted_keywords", ())
            yield Flaw(f"{node.label} has {shown}, which {mode} rejects", fix, node.at(keyword), is_certain)
        if rules.get("no_recursion") and _is_recursive(node, nodes[0]):
            what = f"{node.label} is recursive, which {mode} rejects"
            yield Flaw(what, f"Write it out to a fixed depth, {_OR_LOOSE}", node.at("$ref"))
    yield from over_limits(sizes(nodes), rules.get("per_schema", {}), "its schema has", api)


def open_maps(nodes: Sequence[Node]) -> Iterator[Flaw]:
    """A `dict` in a signature, of which a framework can't make a strict schema. Some versions let it pass."""
    for node in nodes:
        if node.fields.get("additionalProperties"):
            what = f"{node.label} takes any keys, which a strict schema can't express"
            yield Flaw(what, "Give it a model with named fields, or turn strict mode off.", is_certain=False)


def sizes(nodes: Sequence[Node]) -> Counter[str]:
    """By the names that limits.toml gives them. What is unknown counts for nothing."""
    counts = Counter({"strict tools": 1})
    for node in nodes:
        properties, required = node.table("properties"), node.fields.get("required", [])
        counts["properties"] += len(properties)
        counts["enum values"] += len(node.listed("enum"))
        if properties:
            levels = 1 + sum(step != "[]" for step in node.path)
            counts["levels of nesting"] = max(counts["levels of nesting"], levels)
        if isinstance(required, list) and is_known([required, *node.fields, *properties]):
            counts["optional parameters"] += sum(name not in required for name in properties)
        counts["parameters with a union type"] += "anyOf" in node.fields or len(node.types) > 1
    return counts


def over_limits(counts: Counter[str], limits: Mapping[str, int], subject: str, api: Limits) -> Iterator[Flaw]:
    for what, most in limits.items():
        if counts[what] > most:
            excess = f"{subject} {counts[what]:,} {what}, and {api['maker']}'s strict mode takes at most {most:,}"
            yield Flaw(excess, f"Use fewer, {_OR_LOOSE}")


def _object_flaws(node: Node, rules: Limits, mode: str, is_complete: bool) -> Iterator[Flaw]:
    extra = node.fields.get("additionalProperties")
    if extra is True or isinstance(extra, Mapping) or (extra is None and is_complete):
        what = f"{node.label} allows further properties, which {mode} rejects"
        yield Flaw(what, f'Set `"additionalProperties": false` on it, {_OR_LOOSE}', node.at("additionalProperties"))
    for name in node.table("properties") if rules.get("all_required") and is_complete else ():
        if name not in node.listed("required"):
            fix = 'Add it to `required`. To keep it optional, allow null, as in `"type": ["string", "null"]`.'
            yield Flaw(f"`{name}` is not in `required`, but {mode} needs every property there", fix, place_of(name))


def _unsupported(node: Node, rules: Limits) -> Iterator[tuple[str, str]]:
    listed = (*rules["keywords"], *rules.get("doubted_keywords", ()))
    yield from ((keyword, f"`{keyword}`") for keyword in listed if keyword in node.fields)
    form, least = node.fields.get("format"), node.fields.get("minItems")
    if "string" in node.types and isinstance(form, str) and is_known(form) and form not in rules["formats"]:
        yield "format", f"the format `{form}`"
    if isinstance(least, int) and least > rules.get("min_items", least):
        yield "minItems", f"a `minItems` above {rules['min_items']}"
    beside = next((keyword for keyword in rules.get("not_beside_any_of", ()) if keyword in node.fields), None)
    if beside and "anyOf" in node.fields and node.key is not None:  # a union at the root has its own finding
        yield "anyOf", f"`{beside}` beside `anyOf`"
    if rules.get("scalar_enums") and any(isinstance(member, (list, Mapping)) for member in node.listed("enum")):
        yield "enum", "a list or an object in its `enum`"
    pattern, reference = node.fields.get("pattern"), node.fields.get("$ref")
    if rules.get("plain_patterns") and isinstance(pattern, str) and (feature := _advanced_feature(pattern)):
        yield "pattern", f"{feature} in its `pattern`"
    if rules.get("local_references") and isinstance(reference, str) and is_known(reference) and reference[:1] != "#":
        yield "$ref", "a `$ref` to another document"


def _advanced_feature(pattern: str) -> str | None:
    for part in _PATTERN_PART.findall(pattern) if is_known(pattern) else ():
        if part.startswith("("):
            return "a look-around"
        if re.fullmatch(r"\\[1-9]", part):
            return "a back-reference"
        if part in (r"\b", r"\B"):
            return "a word boundary"
    return None


def _is_recursive(start: Node, root: Node) -> bool:
    pending, seen = [start.fields.get("$ref")], set()
    while pending:
        reference = pending.pop()
        if not isinstance(reference, str) or reference in seen or reference.partition("/")[0] != "#":
            continue
        seen.add(reference)
        if isinstance(target := referred(root, reference), Mapping):
            for node in walk(Node(target)):
                if node.fields is start.fields:
                    return True
                pending.append(node.fields.get("$ref"))
    return False
