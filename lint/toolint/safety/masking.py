"""Hides secrets in output. A mask is as long as what it hides, so columns stay as they are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from toolint.safety.secret_labels import STEMS, Label, label_of

MASK = "*"

_Extent = tuple[int, int]

# Patterns stay strings, so `re` compiles them on first use and a clean run pays for none.
_KNOWN_SHAPES = r"""(?ax) (?<![\w-]) (?:
      (?:sk|rk|pk|gsk|xai|hf|r8|tvly|pplx|nvapi|lsv2|glpat|npm|whsec|gh[pousr]|github_pat|xox[a-z]|xapp)[-_]
      (?! (?:_?[A-Z]?[a-z]{2,}+)++ (?![\w-]) )  # words, as in `pk_OrdersById`
      (?=[\w-]{0,80}(?:[0-9][A-Za-z0-9]|[A-Z])) ([\w-]{16,})
    | (?:AKIA|ASIA) ([0-9A-Z]{16})
    | (?:AIza|ya29\.) ([\w-]{30,})
    | eyJ ([\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)
)"""
_IN_CONTEXT = r"""(?aix)
      :// (?! [\w.-]++ (?::\d++)? [/?\#] ) ([^\s@"<>][^\s"<>]{0,300}) @ (?=[\w\[{$])  # the user part of a URL
    | hooks\.slack\.com/services/ ([\w/]{20,})
    | \b(?:bearer|basic)\ + (?=[\w.~+/=-]{0,80}[0-9=]) ([\w.~+/=-]{12,})
    | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY----- ((?:[\w+/=\s\\:,]|-(?!-))*)
    | \ (?:-u|--user)\ +["']?[\w.@-]{1,60}: ([^\s"'{}$<\\]{4,})
    | \bcookie\\?["']?:\ *\\?["']?[\w-]{1,60}= ([^\s"'{}$<\\]{6,}(?:\ [\w-]+=[^\s"'\\]+)*)
    | \b(?:key|token|secret)\ ([0-9a-f]{24,})\b
"""
_HINTS = ("://", "hooks.", "bearer", "basic", "-----", " -u", " --user", "cookie", "key ", "token ", "secret ")

_REACH = 80  # characters in which the start of a label is looked for
_NAME_START = r"(?:([A-Za-z]+) )?(-*)((?:\w[\w-]*)?)\Z"
_SEPARATOR = r"""(?x) (?P<rest>[\w-]{0,40}+) (?P<closer>["'`*\\\]]{0,4}+) (?:
      (?: \ \([^()\n]{1,30}\) | \ (?:for|of)\ [\w@.\ -]{1,30}+ | \ *:\ *[\w\[\]|.\ ]{1,30}?(?=\ ?=\ ?\w*\(?["']) )?
      \ {0,40} (?P<sign> :=|:-|=>|==|[:=：＝]) (?:\*\*(?=\ ))? [\ \t]{0,40} (?:[|>][-+]?\n\ +)?
    | ,?\s+["']?value["']?:\ +  # a list of names and values, as in Kubernetes
    | (?P<comma>,\ *) (?=\\?["'])
    | (?P<verb>\ is:?\ )
    | (?P<tag>>) (?=[^<\n]{1,200}</)
    | (?P<space>\ +) (?!-)
)"""
_OPENING_QUOTE = r"""(?:Secret\w*\()?[bfru]?(\\?["'`])"""
_SCHEME = r"(?i)(?:bearer|basic|token|digest|api-?key|bot|key|negotiate|oauth) +"
_WORD = r"[^\s\u3000-\u9fff\uac00-\ud7ff\uff00-\uffef]++"  # Chinese, Japanese and Korean prose has no spaces to end one
_FURTHER_WORDS = rf"(?:(?<![.,;\"'`]) (?![`\"'(#]){_WORD}){{0,11}}"
# What stands where a value would: a placeholder, code that fetches the value, a type, or the start of a structure.
_NO_VALUE = r"""(?x) (?: \{\{[^{}]*\}\} | \$?\{[^{}]*\} | <[^<>]*> | \$[A-Z][A-Z_]* | %(?:\(\w+\))?s | [*.\0]+
    | (?:str|string|int|bool|bytes|SecretStr|None|null|[Tt]rue|[Ff]alse) ) (?=[\s"'`),.;\\]*(?:\s|\Z)|["'\\])
    | (?:[a-z]+[._]\w[\w.]*|getenv|input|getpass|Optional|Annotated|Field) [(\[]
    | (?:self|process\.env|settings|config|args)\.\w | [{\[(](?:[\s"'{}\]]|\Z)"""
# Plain words that say the label's noun, here `%s`, again: "The user's password", or "Token for the service".
_DESCRIPTION = r"""(?x) (?: (?i:the|an?|your|optional)\ (?:[A-Za-z']+\ ){0,4} | [A-Z][A-Za-z']*\ (?:[A-Za-z']+\ )?
    | (?=\w+(?:\ [A-Za-z]+\b){2}) ) (?i:%s) (?=[.,]?(?:\s|\Z|["'\\]))"""
_PREDICATE = r"""(?x) (?: \w+(?:ed|ing|ly|ble) | an?|the|your|not|no|set|unset|in|on|at|for|to|too|only|never|always
    |also|now|still|wrong|(?:in)?correct|(?:in)?valid|empty|optional|sent|kept|given|known|unknown|absent|present
    |weak|read ) \b"""
_RANDOM = (
    r"(?a)(?![a-z]+[0-9]?(?:_[a-z]+[0-9]?|_[0-9])+(?![\w-]))(?=[\w.~+/!@#%^-]{0,80}[0-9])[\w.~+/!@#%^-]{8,}+(?![(\[])"
)


def masked(text: str) -> str:
    """Hides the value after a label such as `password`, the user part of a URL, and keys of well-known shapes."""
    parts: list[str] = []
    done = 0
    for start, end in sorted([*_by_shape(text), *_by_label(text)]):
        if end > done:
            start = max(start, done)
            parts += (text[done:start], covered(text[start:end]))
            done = end
    return "".join(parts) + text[done:]


def covered(text: str) -> str:
    return "\n".join(MASK * len(line) for line in text.split("\n"))


def masked_data(data: Any, *, is_secret: bool = False) -> Any:
    """For JSON, where a label is a key. In a schema, a secret parameter's values are its default and examples."""
    if isinstance(data, str):
        return covered(data) if is_secret else masked(data)
    if isinstance(data, (list, tuple)):
        return [masked_data(item, is_secret=is_secret) for item in data]
    if not isinstance(data, Mapping):
        return data
    return {key: masked_data(value, is_secret=holds_secret(key, is_secret)) for key, value in data.items()}


def holds_secret(key: object, is_in_secret: bool) -> bool:
    """Whether the value under a key of JSON is a secret, or the schema of one."""
    is_its_value = is_in_secret and key in ("default", "example", "examples", "const", "value")
    return is_its_value or (isinstance(key, str) and label_of(key) >= Label.TOKEN)


def _by_shape(text: str) -> Iterator[_Extent]:
    lowered = text.lower()
    gates = {_KNOWN_SHAPES: re.search(r"[\w-]{16}|eyJ", text), _IN_CONTEXT: any(hint in lowered for hint in _HINTS)}
    for pattern in filter(gates.get, gates):
        for match in re.finditer(pattern, text):
            if not re.fullmatch(r"\$?\{\w+\}(?::\$?\{\w+\})?", match[match.lastindex or 0]):
                yield match.span(match.lastindex or 0)


def _by_label(text: str) -> Iterator[_Extent]:
    done = 0
    for stem in re.finditer(STEMS, text, re.IGNORECASE):
        if stem.start() >= done and (value := _value_after(text, stem)):
            yield value
            done = value[1]


def _value_after(text: str, stem: re.Match[str]) -> _Extent | None:
    separator = re.compile(_SEPARATOR).match(text, stem.end())
    if separator is None or (separator["space"] and "--" not in text[max(stem.start() - _REACH, 0) : stem.start()]):
        return None
    before = text[max(stem.start() - _REACH, 0) : stem.start()]
    name = re.search(_NAME_START, before)
    assert name
    label = label_of(name[3] + stem[0] + separator["rest"], name[1] or "")
    opener, is_flag = before[: name.start(2)], len(name[2]) == 2
    if (
        not label
        or (separator["space"] and not is_flag)
        or (separator["tag"] and not opener.endswith("<"))
        or (separator["comma"] and not is_flag and not opener.endswith(('("', "('")))  # a default, and no list of names
    ):
        return None
    at = separator.end()
    if separator["tag"]:
        start, end = at, text.index("<", at)
    elif quote := re.compile(_OPENING_QUOTE).match(text, at):
        if text[quote.end() : quote.end() + 1] in "),+ " and before.count(quote[1]) % 2 and not separator["closer"]:
            return None  # the quote ends the string that holds the label, as in `input("Password: ")`
        start, end = _quoted(text, quote)
    elif _is_prose(text, stem[0], separator):
        return None
    else:
        start, end = _unquoted(text, at, label, is_assigned=separator["sign"] not in (":", "："))
        if opener.endswith(("?", "&")) and "&" in text[start:end]:
            end = text.index("&", start)
    if scheme := re.compile(_SCHEME).match(text, start, end):
        start = scheme.end()
    if label is Label.DOUBTFUL:
        random = re.compile(_RANDOM).match(text, start)
        return random and random.span()
    return None if start >= end or re.compile(_NO_VALUE).match(text, start) else (start, end)


def _quoted(text: str, quote: re.Match[str]) -> _Extent:
    """Up to the closing quote, or else the end of the line."""
    closing = re.escape(quote[1])
    inside = re.compile(rf"(?:(?!{closing})(?:\\.|.))*+").match(text, quote.end())
    assert inside
    return inside.span()


def _is_prose(text: str, stem: str, separator: re.Match[str]) -> bool:
    """As in a docstring's "password: The user's password", or in "the password is required"."""
    pattern = _PREDICATE if separator["verb"] else _DESCRIPTION % stem.lower() if separator["sign"] == ":" else None
    return bool(pattern and re.compile(pattern).match(text, separator.end()))


def _unquoted(text: str, at: int, label: Label, *, is_assigned: bool) -> _Extent:
    further = _FURTHER_WORDS if label is Label.PHRASE and not is_assigned else ""
    value = re.compile(rf"(?:(?i:{_SCHEME[4:]}))?{_WORD}{further}").match(text, at)
    return at, at + len(value[0].rstrip("\"'`),.;\\")) if value else at
