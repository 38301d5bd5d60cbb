"""Gemini's `parameters` field, which takes a subset of OpenAPI 3.0. `parametersJsonSchema` takes JSON Schema."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.schemas.nodes import Node, is_known
from toolint.analysis.schemas.targets import Flaw, Limits

_OR_JSON_SCHEMA = "or send the schema as `parametersJsonSchema`."


def openapi_flaws(node: Node, api: Limits, *, is_checked_by_sdk: bool, is_vertex: bool | None) -> Iterator[Flaw]:
    """Google's Python SDKs refuse more than the API does, and do so wherever the request would have gone."""
    rules = api["openapi"]
    judge = f"{api['maker']}'s SDK" if is_checked_by_sdk else api["maker"]

    def flaw(what: str, fix: str, keyword: str) -> Flaw:
        claim = f"{node.label} has {what}, which {judge} rejects in `parameters`"
        return Flaw(claim, f"{fix}, {_OR_JSON_SCHEMA}", node.at(keyword), is_from_sdk=is_checked_by_sdk)

    sdk_fields = set(map(_folded, rules["sdk_fields"]))
    for keyword, value in node.fields.items():
        if not isinstance(keyword, str) or not is_known(keyword):
            continue
        if _folded(keyword) in map(_folded, rules["only_on_vertex"]):
            if value is not None and not is_vertex:
                claim = f"{node.label} has `{keyword}`, which {api['maker']} takes in `parameters` only on Vertex AI"
                yield Flaw(claim, f"Leave it out, {_OR_JSON_SCHEMA}", node.at(keyword), is_vertex is False)
        elif is_checked_by_sdk and _folded(keyword) not in sdk_fields:
            yield flaw(f"`{keyword}`", "Use `anyOf`" if keyword == "oneOf" else "Leave it out", keyword)
        elif keyword in rules["refused"] and value is not None:
            yield flaw(f"`{keyword}`", "Leave it out", keyword)
    if node.listed("type"):
        yield flaw("a list as its `type`", 'Give one type, with `"nullable": true` for null', "type")
    if any(
        isinstance(member, (int, float)) or (member is None and is_checked_by_sdk) for member in node.listed("enum")
    ):
        yield flaw("an `enum` value that is not a string", "Write each value as a string", "enum")


def _folded(keyword: str) -> str:
    """The SDKs take `anyOf` and `any_of` alike, and the older one `type_`."""
    return keyword.replace("_", "").lower()
