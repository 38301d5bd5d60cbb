import random
import re

import pytest

from toolint.analysis.mentions.needed_words import needed_words


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\b(?:call|invoke)s? ", ["call", "invoke"]),
        ("tools? named", [" named"]),
        ("(?:the following )?tools?", ["tool"]),
        ("(?!never again)use|[a-z)|]+ed", ["use", "ed"]),
        (r"use|\w+", ["use", ""]),
        (r"\xe9e", [""]),
        ("(?i)call", [""]),
    ],
)
def test_words(pattern, words):
    assert needed_words(pattern) == words


def random_pattern(chance, depth=0):
    pieces = []
    for _ in range(chance.randint(1, 3)):
        if depth < 2 and chance.random() < 0.4:
            atom = f"{chance.choice(['(', '(?:', '(?:', '(?=', '(?!'])}{random_pattern(chance, depth + 1)})"
        else:
            atom = chance.choice(["a", "ab", "b a", "bb", " ", r"\w", r"\(", r"\|", "[a|)]", r"[^\]b]", "[]a]", "."])
        pieces.append(atom + chance.choice(["", "", "", "?", "*", "+", "{0,2}", "{2}", "??", "+?"]))
    return "".join(pieces) + (f"|{random_pattern(chance, depth + 1)}" if chance.random() < 0.2 else "")


def test_no_match_is_ruled_out():
    chance, ruled_out = random.Random(0), 0
    for _ in range(400):
        pattern = random_pattern(chance)
        for _ in range(20):
            text = "".join(chance.choices("aabb (|", k=chance.randint(0, 6)))
            if not any(word in text for word in needed_words(pattern)):
                ruled_out += 1
                assert not re.search(pattern, text), (pattern, text)
    assert ruled_out > 500
