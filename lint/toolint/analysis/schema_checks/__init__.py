"""What the API that a role targets would reject in its tools. The limits are in `limits.toml`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from toolint.analysis.schema_checks import envelope, strict, structure
from toolint.analysis.schema_checks.nodes import Node, walk
from toolint.analysis.schema_checks.targets import Flaw, Limits, Target, target_of
from toolint.analysis.schema_checks.validity import invalid_keywords
from toolint.model import TRUE, Offer, Role, Tool
from toolint.model.definition import Definition


class Rejection(NamedTuple):
    tool: Tool | None  # None is the request as a whole
    flaw: Flaw
    is_proved: bool  # this role's requests fail


def rejections(role: Role, model: str | None) -> Iterator[Rejection]:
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
    if not is_wire and not role.is_server and (role.calls_as_code or not (target.is_known or written.schema)):
        return
    is_bound = not role.is_server and not target.is_elsewhere and (target.is_known or is_wire)
    told = set()
    for flaw in _flaws(tool, written, target, is_saved):
        if (flaw.place, flaw.fix) not in told:  # several APIs may object to one thing
            told.add((flaw.place, flaw.fix))
            yield Rejection(tool, flaw, flaw.is_certain and (target.is_maker or (flaw.is_universal and is_bound)))


def _nodes(written: Definition) -> list[Node]:
    return list(walk(Node(written.schema))) if isinstance(written.schema, Mapping) else []


def _flaws(tool: Tool, written: Definition, target: Target, is_saved: bool) -> Iterator[Flaw]:
    yield from [flaw for api in target.apis for flaw in envelope.name_flaws(tool, api)][:1]
    if not (nodes := _nodes(written)):
        return
    root, own = nodes[0], target.apis[0] if target.is_known else {}
    spelt = [node for node in nodes if node.is_written]
    is_for_gemini = written.wrapper == "gemini" or "not_in_openapi" in own
    is_openapi = written.schema_key == "parameters" and (
        is_for_gemini or (not target.is_known and root.fields.get("type") == "OBJECT")
    )
    is_strict = written.strict and bool(own.get("strict"))
    for node in spelt:
        yield from invalid_keywords(node, is_openapi=is_openapi)
        if tool.schema_is_complete:
            is_rejected = is_openapi or (is_strict and own["strict"].get("all_required", False))
            # We write a model's definitions in place, so a reference to one may only seem to lead nowhere.
            if root.is_written:
                yield from structure.undefined_names(node, root, is_rejected=is_rejected)
    for api in target.apis:
        yield from _for_api(tool, root, spelt, api, is_openapi and "not_in_openapi" in api)
    if written.strict and written.schema_key is None:
        yield from strict.open_maps(nodes)
    elif is_strict:
        yield from strict.strict_flaws(nodes, own, is_complete=tool.schema_is_complete, is_on_wire=is_saved)


def _for_api(tool: Tool, root: Node, spelt: list[Node], api: Limits, is_openapi: bool) -> Iterator[Flaw]:
    if root.is_written:
        is_wire = tool.definition is not None and tool.definition.schema_key is not None  # a framework fills the root
        yield from structure.root_flaws(root, api, may_lack=not (is_wire and tool.schema_is_complete))
    for node in spelt:
        if tool.schema_is_complete and (is_openapi or api.get("needs_items")):
            yield from structure.missing_items(node, api)
        if is_openapi:
            yield from structure.openapi_flaws(node, api)
