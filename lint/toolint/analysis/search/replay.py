"""Replays a role's tool search: what each query loads, and what then drops out of the schema cache."""

from __future__ import annotations

import math
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from toolint.analysis.mentions.spelling import stems_of
from toolint.errors import ToolintError
from toolint.model import Exposure, Offer, Role, Tool
from toolint.model.search import SearchField, SearchPolicy, Tokenizer
from toolint.model.text import HOLE
from toolint.project.limits import REGEX_SECONDS
from toolint.project.shipped import shipped

_K1, _B = 1.5, 0.75  # of Okapi BM25
_FUZZY_CUTOFF = 75
_MAX_REPEATS = 20_000  # `regex` unrolls a counted repeat while it compiles, where no timeout reaches
_ESCAPE_OR_CLASS = r"(?s)(\\[1-9gkGZ])|\\[pPxuUb]\{[^{}]*\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]"
_NOT_IN_RUST = r"\\|\(\?(?:<?[=!]|P[=>]|[>(#&|0-9]|R\))|\{(?!\s*\d+\s*(?:,\s*\d*\s*)?\})"
_STAND_INS = {
    "bm25": "ranks with Okapi BM25",
    "regex": "matches the pattern against each tool's text, in the order of the list",
    "fuzzy": "ranks by likeness of spelling",
    "keywords": "ranks by shared words, with BM25",
    "ranking": "ranks by shared words, with BM25, and knows no synonyms",
}


class Hit(NamedTuple):
    offer: Offer
    score: float | None = None  # None where the search does not rank


class Step(NamedTuple):
    """One query. Names of cached tools are oldest first."""

    query: str
    loaded: tuple[Hit, ...]
    over_limit: tuple[str, ...]  # they match, but one search does not load that many
    dropped: tuple[str, ...]
    cache: tuple[str, ...]  # after this query
    refusal: str | None = None  # why the host would not run the query

    @property
    def stays(self) -> tuple[str, ...]:
        loaded = {hit.offer.tool.name for hit in self.loaded}
        return tuple(name for name in self.cache if name not in loaded)


class Replay(NamedTuple):
    role: Role
    policy: SearchPolicy
    indexed: int
    steps: tuple[Step, ...]
    approximations: tuple[str, ...]  # none when this is just what the host does


class _Refused(Exception):
    """The host finds nothing for this query, whatever its tools are."""


def search_data() -> dict[str, Any]:
    return shipped(__file__, "search.toml")


def tokens_of(text: str, tokenizer: Tokenizer) -> list[str]:
    if tokenizer == "ascii":
        return [token.lower() for token in re.findall(r"[A-Za-z0-9]+", text)]
    if tokenizer == "spaces":
        return text.lower().split()
    return re.findall(r"[^\W_]{2,}", unicodedata.normalize("NFKC", text).casefold())


def indexed_text(tool: Tool, fields: Sequence[SearchField]) -> str:
    """What a search reads of a tool. Only top-level parameters count, each name before its description."""
    parts: list[tuple[SearchField, object]] = [("name", tool.name), ("description", tool.description.fullest().flat)]
    for name, part in tool.parameters.items():
        parts.append(("parameter_names", name))
        parts.append(("parameter_texts", part.get("description") if isinstance(part, Mapping) else None))
    return " ".join(text for field, text in parts if field in fields and isinstance(text, str) and text)


def is_fully_known(tool: Tool, fields: Sequence[SearchField]) -> bool:
    """Whether `indexed_text` is all that the search reads of it."""
    if "description" in fields and tool.description.exact is None:
        return False
    if "parameter_texts" in fields and any(text.exact is None for text in tool.parameter_texts):
        return False
    reads_schema = "parameter_names" in fields or "parameter_texts" in fields
    return not reads_schema or (tool.schema is not None and tool.schema_is_complete)


def replay(role: Role, policy: SearchPolicy, queries: Iterable[str]) -> Replay:
    """Raises ToolintError for a pattern that is too costly to replay."""
    hidden = list({offer.tool.name: offer for offer in role.offers if offer.exposure is not Exposure.VISIBLE}.values())
    search = _searcher([indexed_text(offer.tool, policy.fields).replace(HOLE, " ") for offer in hidden], policy)
    steps, kept = [], list[str]()
    for query in queries:
        try:
            hits, refusal = [Hit(hidden[index], score) for index, score in search(_accepted(query, policy))], None
        except _Refused as refused:
            hits, refusal = [], str(refused)
        loaded = hits[: policy.loads]
        names = dict.fromkeys(hit.offer.tool.name for hit in loaded)
        kept = [*(name for name in kept if name not in names), *names]
        excess = 0 if policy.keeps is None else max(len(kept) - policy.keeps, 0)
        dropped, kept = kept[:excess], kept[excess:]
        over_limit = tuple(hit.offer.tool.name for hit in hits[len(loaded) :])
        steps.append(Step(query, tuple(loaded), over_limit, tuple(dropped), tuple(kept), refusal))
    return Replay(role, policy, len(hidden), tuple(steps), tuple(_approximations(role, policy, hidden)))


def _approximations(role: Role, policy: SearchPolicy, hidden: Sequence[Offer]) -> Iterator[str]:
    if not policy.is_exact:
        yield f"toolint does not have the algorithm of {policy.host}, so it {_STAND_INS[policy.matcher]}."
    if policy.loads is None:
        yield "How many tools one search loads is not known, so every match is shown as loaded."
    if not role.is_complete:
        yield "The role has further tools that could not be read; they may take the place of these."
    if unread := sum(not is_fully_known(offer.tool, policy.fields) for offer in hidden):
        yield f"Some of the indexed text of {unread:,} of the tools is known only at run time."
    if conditional := sum(bool(offer.when.atoms()) for offer in hidden):
        yield f"A condition holds back {conditional:,} of the tools at times; all were searched."


def _query_rules(policy: SearchPolicy) -> Mapping[str, Any]:
    rules: Mapping[str, Any] = search_data()["hosts"].get(policy.host, {}).get(policy.matcher, {})
    return rules


def _accepted(query: str, policy: SearchPolicy) -> str:
    if len(query) > (longest := _query_rules(policy).get("longest", math.inf)):
        raise _Refused(f"{policy.host} takes at most {longest:,} characters")
    return query


def _searcher(texts: list[str], policy: SearchPolicy) -> Callable[[str], Sequence[tuple[int, float | None]]]:
    """A function from a query to the index and score of every match, best first."""
    if policy.matcher == "regex":
        return lambda query: [(index, None) for index in _matching(query, texts, policy)]
    if policy.matcher == "fuzzy":
        return lambda query: _alike(query, texts)
    if policy.matcher == "bm25" or policy.tokenizer != "words":
        return _Bm25(texts, lambda text: tokens_of(text, policy.tokenizer)).ranked
    return _Bm25(texts, _loose_tokens).ranked


def _loose_tokens(text: str) -> list[str]:
    """For a search that we know nothing about, which is given the benefit of the doubt."""
    spaced = re.sub("([\u3041-\u30ff\u4e00-\u9fff])", r" \1 ", unicodedata.normalize("NFKC", text))
    return [stem for word in re.findall(r"[^\W_]+", spaced) for stem in stems_of(word)]


class _Bm25:
    def __init__(self, texts: Sequence[str], tokenize: Callable[[str], list[str]]) -> None:
        self._tokenize = tokenize
        self._lengths: list[int] = []
        self._postings: dict[str, dict[int, int]] = {}
        for index, text in enumerate(texts):
            tokens = tokenize(text)
            self._lengths.append(len(tokens))
            for token, count in Counter(tokens).items():
                self._postings.setdefault(token, {})[index] = count

    def ranked(self, query: str) -> list[tuple[int, float]]:
        if not (tokens := self._tokenize(query)):
            raise _Refused("the tokenizer gets no word from this query")
        total, scores = len(self._lengths), dict[int, float]()
        mean_length = sum(self._lengths) / max(total, 1)
        for token in tokens:
            counts = self._postings.get(token, {})
            rarity = math.log((total - len(counts) + 0.5) / (len(counts) + 0.5) + 1)
            for index, count in counts.items():
                damping = _K1 * (1 - _B + _B * self._lengths[index] / mean_length)
                scores[index] = scores.get(index, 0) + rarity * (count * (_K1 + 1)) / (count + damping)
        return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))


def _alike(query: str, texts: list[str]) -> list[tuple[int, float]]:
    from rapidfuzz import fuzz, process, utils

    found = process.extract(
        query, texts, scorer=fuzz.partial_ratio, processor=utils.default_process, limit=None, score_cutoff=_FUZZY_CUTOFF
    )
    return [(index, score) for _, score, index in found]


def _matching(pattern: str, texts: Sequence[str], policy: SearchPolicy) -> list[int]:
    import warnings

    import regex

    too_costly = ToolintError(f"The pattern `{pattern[:80]}` is too costly to replay; try a simpler one.")
    # Escapes and classes go first, so that what is inside them is not taken for syntax.
    syntax = re.sub(_ESCAPE_OR_CLASS, lambda found: found[1] or "x", pattern)
    is_rust = _query_rules(policy).get("dialect") == "rust"
    if is_rust and re.search(_NOT_IN_RUST, syntax):
        raise _Refused(f"{policy.host} takes no lookaround, backreference, bare `{{` or the like")
    try:
        counts = re.findall(r"\{\s*(\d[\d\s]*)", pattern)
        if math.prod(max(int("".join(count.split())), 1) for count in counts) > _MAX_REPEATS:
            raise too_costly
        if not is_rust:
            with warnings.catch_warnings(action="ignore"):
                re.compile(pattern)  # `regex` accepts more than Python does
        compiled = regex.compile(pattern, regex.IGNORECASE)
        deadline = time.monotonic() + 2 * REGEX_SECONDS
        return [
            index
            for index, text in enumerate(texts)
            if compiled.search(text, timeout=max(deadline - time.monotonic(), 1e-6))
        ]
    except (re.error, regex.error, ValueError) as error:
        raise _Refused(f"it is no valid pattern: {error}") from error
    except (TimeoutError, MemoryError, RecursionError, OverflowError) as error:
        raise too_costly from error
