"""Finds what a role's API would reject in its tool definitions. The limits of each API are in `limits.toml`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from toolint.analysis.schemas import envelope, openapi, strict, structure
from toolint.analysis.schemas.nodes import Node, walk
from toolint.analysis.schemas.targets import Flaw, Limits, Target, target_of
from toolint.analysis.schemas.validity import invalid_keywords
from toolint.model import TRUE, Offer, Request, Role, RoleKind, Tool
from toolint.model.definition import Definition


class Rejection(NamedTuple):
    tool: Tool | None  # None is the request as a whole
    flaw: Flaw
    is_proved: bool  # this role's requests fail


def rejections(role: Role, model: str | None) -> Iterator[Rejection]:
    if role.request.tools_travel == "prompt":  # to the API they are only text
        return
    target = target_of(role, model)
    offers = [offer for offer in role.offers if offer.tool.is_own]
    for offer in offers:
        yield from _of_offer(offer, role, target)
    if target.is_known and (limits := (target.apis[0]["strict"] or {}).get("per_request")):
        total: Counter[str] = Counter()
        for offer in offers:
            if offer.when is TRUE and (written := offer.tool.definition) and written.strict:
                total += strict.sizes([node for node in _nodes(written) if node.is_written])
        for flaw in strict.over_limits(total, limits, "a request has", target.apis[0]):
            yield Rejection(None, flaw, target.is_maker)


def _of_offer(offer: Offer, role: Role, target: Target) -> Iterator[Rejection]:
    tool, written = offer.tool, offer.tool.definition or Definition()
    is_saved = role.request.messages is not None
    # Under a condition, the same test may pick the API. A saved request's API is only told from its shape.
    if target.is_known and offer.when is TRUE and (flaw := envelope.wrapper_flaw(tool, target.apis[0])):
        yield Rejection(tool, flaw, flaw.is_certain and not target.is_elsewhere and not is_saved)
    # A harness may make anything of a bare name with `parameters`, and need not send it to any API.
    is_wire = written.wrapper is not None and (written.wrapper != "named" or written.schema_key != "parameters")
    is_wire &= written.schema_key is not None or written.wrapper != "named"
    if (
        not is_wire
        and role.kind is not RoleKind.SERVER
        and (role.calls_as_code or not (target.is_known or written.schema))
    ):
        return
    is_bound = role.kind is not RoleKind.SERVER and not target.is_elsewhere and (target.is_known or is_wire)
    told = set()
    name_flaws = [flaw for api in target.apis for flaw in envelope.name_flaws(tool, api)]
    for flaw in (*name_flaws[:1], *_schema_flaws(tool, written, target, role.request)):
        if (flaw.place, flaw.fix) not in told:  # several APIs may object to one thing
            told.add((flaw.place, flaw.fix))
            is_refused = target.is_maker or flaw.is_from_sdk or (flaw.is_universal and is_bound)
            yield Rejection(tool, flaw, flaw.is_certain and is_refused)


def _nodes(written: Definition) -> list[Node]:
    return list(walk(Node(written.schema))) if isinstance(written.schema, Mapping) else []


def _schema_flaws(tool: Tool, written: Definition, target: Target, request: Request) -> Iterator[Flaw]:
    if not (nodes := _nodes(written)):
        return
    own = target.apis[0] if target.is_known else {}
    is_rebuilt = target.is_known and _is_rebuilt(written, own, request)
    is_openapi = written.schema_key == "parameters" and (
        written.wrapper == "gemini" or "openapi" in own or (not own and nodes[0].fields.get("type") == "OBJECT")
    )
    is_doubted = is_rebuilt or (own.get("json_schema_is_doubted", False) and not is_openapi)
    for flaw in _flaws_as_written(tool, written, nodes, target, is_openapi):
        yield flaw._replace(is_certain=False) if is_doubted else flaw
    # A framework leaves out the keywords that Gemini lacks, so those are no fault at all.
    for api in target.apis if is_openapi and not is_rebuilt else ():
        for node in nodes:
            if "openapi" in api and node.is_written:
                yield from openapi.openapi_flaws(
                    node, api, is_checked_by_sdk=written.is_checked_by_sdk, is_vertex=request.is_vertex
                )


def _is_rebuilt(written: Definition, api: Limits, request: Request) -> bool:
    """Whether a framework makes a new schema for this API out of the one that we see."""
    if written.is_sent_as_written or written.is_checked_by_sdk or request.messages is not None:
        return False
    return "openapi" in api or written.schema_key not in (None, *api["schema_keys"])


def _flaws_as_written(
    tool: Tool, written: Definition, nodes: list[Node], target: Target, is_openapi: bool
) -> Iterator[Flaw]:
    root, own = nodes[0], target.apis[0] if target.is_known else {}
    spelt = [node for node in nodes if node.is_written]
    is_strict = written.strict and bool(own.get("strict"))
    for node in spelt:
        yield from invalid_keywords(node, is_openapi=is_openapi)
        # We write a model's definitions in place, so a reference to one may only seem to lead nowhere.
        if tool.schema_is_complete and root.is_written:
            is_rejected = is_openapi or (is_strict and own["strict"].get("all_required", False))
            yield from structure.undefined_names(node, root, is_rejected=is_rejected)
    for api in target.apis:
        if root.is_written:
            may_lack = written.schema_key is None or not tool.schema_is_complete  # a framework fills the root
            yield from structure.root_flaws(root, api, may_lack=may_lack, is_strict=is_strict)
        if tool.schema_is_complete and (api.get("needs_items") or (is_openapi and "openapi" in api)):
            for node in spelt:
                yield from structure.missing_items(node, api)
    if written.strict and written.schema_key is None:
        yield from strict.open_maps(nodes)
    elif is_strict:
        yield from strict.strict_flaws(nodes, own, is_complete=tool.schema_is_complete)
