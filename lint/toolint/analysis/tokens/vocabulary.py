"""The o200k vocabulary that ships in the wheel. Nothing here downloads."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

VOCABULARY = Path(__file__).with_name("o200k_base.tiktoken.gz")
SPLIT_PATTERN = "|".join((
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?",
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?",
    r"\p{N}{1,3}",
    r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
    r"\s*[\r\n]+",
    r"\s+(?!\S)",
    r"\s+",
))  # fmt: skip
_SLICE = 100_000  # characters; one endless run of letters or spaces would overflow the splitter's stack


def count_text(text: str) -> int:
    """Its o200k tokens. A marker such as `<|endoftext|>` counts as the text that it is."""
    return sum(len(_encoding().encode_ordinary(text[at : at + _SLICE])) for at in range(0, len(text), _SLICE))


def count_with_single_digits(text: str) -> int:
    """For vocabularies that give each digit a token, where o200k takes three at a time."""
    return count_text(text) + sum(len(run) - 1 for run in re.findall(r"[0-9]{1,3}", text))


def count_bytes(text: str) -> int:
    """No vocabulary gives more tokens than this."""
    return len(text.encode("utf-8", "surrogatepass"))


@cache
def _encoding() -> tiktoken.Encoding:
    import gzip
    from binascii import a2b_base64

    import tiktoken

    # Each line holds a token and its rank, in order of rank.
    tokens = gzip.decompress(VOCABULARY.read_bytes()).split()[::2]
    ranks = dict(zip(map(a2b_base64, tokens), range(len(tokens)), strict=True))
    return tiktoken.Encoding("o200k_base", pat_str=SPLIT_PATTERN, mergeable_ranks=ranks, special_tokens={})
