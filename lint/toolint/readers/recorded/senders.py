"""Finds the role in source that sent a recorded request, and gives the recorded role what only the source shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolint.model import FALSE, HOLE, TRUE, Exposure, Gap, Offer, Role, RoleKind, Text, rough_span
from toolint.project.phrases import phrases, words
from toolint.readers.builder.toolless import MAY_WRITE_CALLS, has_text_protocol

_PHRASE_WORDS = 3
_LEAST_SHARE = 0.8  # of the phrases that a role in source always has; a framework may reword a few
_LONG_LIBRARY_PROMPT = 200  # tokens; a shorter one has no room for examples with made-up tools


def sender_of(recorded: Role, written: Sequence[Role]) -> Role | None:
    """The one role that has most in common with it, and nothing that it lacks. Two that fit alike give None."""
    said = words(" ".join(prompt.text.flat for prompt in recorded.prompts))
    sent = {each for size in range(1, _PHRASE_WORDS + 1) for each in phrases(said, size)}
    names = {offer.tool.name for offer in recorded.offers}
    fits: dict[Role, tuple[int, float]] = {}
    for role in (each for each in written if each.kind is recorded.kind and not each.host):
        texts = [prompt.text for prompt in role.prompts if prompt.kind == "system"]
        always = {each for text in texts for each in _phrases(_always(text))}
        known = {each for text in texts for each in _phrases(text.flat)}
        listed = [
            each for each in role.offers if each.exposure is Exposure.VISIBLE and role.request.tools_travel != "prompt"
        ]
        needed = {each.tool.name for each in listed if each.when is TRUE and not each.tool.builtin}
        if len(always & sent) >= _LEAST_SHARE * len(always) and needed <= names and (known & sent or not known):
            own = {each.tool.name for each in listed}
            fits[role] = len(known & sent), len(own & names) / len(own | names) if names else 0
    best = [role for role, fit in fits.items() if fit == max(fits.values()) and any(fit)]
    return best[0] if len(best) == 1 else None


def _always(text: Text) -> str:
    return "".join(piece.text if piece.when is TRUE else HOLE for piece in text.pieces)


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    for part in filter(None, map(words, text.split(HOLE))):
        yield from phrases(part, min(len(part), _PHRASE_WORDS))


def informed(recorded: Role, sender: Role | None, written: Sequence[Role]) -> Role:
    """A request does not show which of its texts and tools are a library's, nor which names are no tools at all."""
    assert recorded.recorded
    candidates = [sender] if sender else [role for role in written if not role.host]
    role = replace(recorded, offers=tuple(_informed(each, recorded, sender, candidates) for each in recorded.offers))
    if sender and _knows_its_prompt(sender):
        prompts = tuple(replace(each, text=_as_a_librarys(each.text, role.span.file)) for each in role.prompts)
        role = replace(role, prompts=prompts)
    elif any(each.request.framework_tokens >= _LONG_LIBRARY_PROMPT for each in candidates):
        role = replace(role, recorded=recorded.recorded._replace(has_library_text=True))
    if sender:
        role = _like(role, sender)
    if (
        role.kind is RoleKind.AGENT
        and not role.offers
        and any(has_text_protocol(each.text.flat) for each in role.prompts)
    ):
        role = replace(role, gaps=(*role.gaps, Gap(role.span, MAY_WRITE_CALLS)), writes_its_calls=True)
    return role


def _informed(offer: Offer, recorded: Role, sender: Role | None, candidates: Sequence[Role]) -> Offer:
    """The definition stays as it was sent, since a library may have put it into another form."""
    sent = offer.tool
    namesakes = [each.tool for role in candidates for each in role.offers if each.tool.name == sent.name]
    if rough_span(sent.place).file == recorded.span.file and (built_in := [each for each in namesakes if each.builtin]):
        return replace(offer, tool=replace(sent, builtin=True, aliases=built_in[0].aliases))
    if sender and (defined := [each for each in namesakes if each.schema is not None]):
        # What the tool needs and answers is judged with the role in source, which knows when it is offered.
        tool = replace(defined[0], definition=sent.definition, results=(), needs=TRUE, expects_absence=FALSE)
        return replace(offer, tool=tool)
    return offer


def _knows_its_prompt(role: Role) -> bool:
    return not any(prompt.text.holes for prompt in role.prompts) and not any(gap.about == "prompt" for gap in role.gaps)


def _as_a_librarys(text: Text, recording: str) -> Text:
    """What only the recording has loses its place, so that nothing is reported of it."""
    is_unplaced = (piece.origin is not None and piece.origin.span.file == recording for piece in text.pieces)
    return Text(
        piece._replace(origin=None) if is_it else piece for piece, is_it in zip(text.pieces, is_unplaced, strict=True)
    )


def _like(role: Role, sender: Role) -> Role:
    ours, theirs = role.request, sender.request
    request = replace(
        ours,
        base_url=theirs.base_url,
        base_url_is_unknown=theirs.base_url_is_unknown,
        is_local=ours.is_local or theirs.is_local,
    )
    if theirs.tools_travel != "list" and not role.offers:
        gaps = (gap for gap in sender.gaps if gap.hides_tools)
        offers = (replace(each, tool=replace(each.tool, is_relayed=True)) for each in sender.offers)
        role, request = replace(role, offers=tuple(offers), gaps=tuple(gaps)), replace(request, tools_travel="prompt")
    return replace(
        role,
        request=request,
        peers=role.peers | sender.peers,
        words=role.words | sender.words,
        calls_as_code=role.calls_as_code or sender.calls_as_code,
    )
