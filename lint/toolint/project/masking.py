"""Hides what looks like a secret's value."""

from __future__ import annotations

import re

MASK = "*"

# Patterns stay strings, so `re` compiles them on first use and a clean run pays for none.
_KNOWN_SHAPES = r"""(?ax) (?<![\w-]) (?:
      (?:sk|rk|pk|gsk|xai|hf|r8|tvly|pplx|nvapi|lsv2|glpat|npm|whsec|gh[pousr]|github_pat|xox[a-z]|xapp)[-_]
      (?=[\w-]{0,80}(?:[0-9][A-Za-z0-9]|[A-Z])) (?P<prefixed>[\w-]{16,})
    | (?:AKIA|ASIA) (?P<aws>[0-9A-Z]{16})
    | (?:AIza|ya29\.) (?P<google>[\w-]{30,})
    | eyJ (?P<jwt>[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)
)"""
_IN_CONTEXT = r"""(?aix)
      ://[^\s/:@]{0,100}: (?P<in_url>[^\s/@{}$<]{1,200}) @
    | hooks\.slack\.com/services/ (?P<webhook>[\w/]{20,})
    | \b(?:bearer|basic)\ + (?=[\w.~+/=-]{0,80}[0-9=]) (?P<header>[\w.~+/=-]{12,})
    | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY----- (?P<pem>(?:[\w+/=\s\\:,]|-(?!-))*)
    | (?:password|passwd|passphrase|pwd) \\?["']? (?:\ *:\ *str)? \ {0,9}[:=]\ {0,9}
      (?P<quote>\\?["']) (?P<password>[^\s"'{}$<\\][^\s"'\\]{3,}) (?P=quote)
    | (?:--(?:password|passwd|token|secret|api-key)\ +|(?-i:_PASS|_PASSWORD|_PWD)=|(?:密码|密碼|口令)\ ?[:：]\ ?)
      (?P<argument>[\w!@\#%^&*+/][\w!@\#%^&*+/=.~-]{3,}+) (?![(\[])
    | \ (?:-u|--user)\ +["']?[\w.@-]{1,60}: (?P<login>[^\s"'{}$<\\]{4,})
    | \bcookie:\ *[\w-]{1,60}= (?P<cookie>[^\s"'{}$<\\]{6,}(?:\ [\w-]+=[^\s"'\\]+)*)
    | \b(?:key|token|secret)\ (?P<hex>[0-9a-f]{24,})\b
    | (?:key|token|secret|password|passwd|pwd|credentials?|signature|sig) ["'`*\\]{0,3} (?:\ *:\ *str)?
      (?:\ {0,9}(?:[:=]|,(?=\ *["']))\ {0,9}|\ is\ ) ["'`\\]{0,2}
      (?! [a-z]+[0-9]? (?:_[a-z]+[0-9]?|_[0-9])+ (?![\w-]) )  # a name in snake case
      (?=[\w.~+/!@\#%^-]{0,80}[0-9]) (?P<labelled>[\w.~+/!@\#%^-]{8,}+) (?![(\[])
"""
_HINTS = (
    "key",
    "token",
    "secret",
    "pass",
    "pwd",
    "credential",
    "sig",
    "://",
    "bearer",
    "basic",
    "hooks.slack",
    " -u",
    " --user",
    "cookie",
    "密",
    "口令",
)


def masked(text: str) -> str:
    """With `*` for each character of what looks like a secret's value, so that columns stay as they are."""
    if re.search(r"[\w-]{16}|eyJ", text):
        text = re.sub(_KNOWN_SHAPES, _mask, text)
    lowered = text.lower()
    return re.sub(_IN_CONTEXT, _mask, text) if any(hint in lowered for hint in _HINTS) else text


def _mask(match: re.Match[str]) -> str:
    start, end = (
        at - match.start() for at in match.span([k for k, v in match.groupdict().items() if v is not None][-1])
    )
    return match[0][:start] + re.sub(r"[^\n]", MASK, match[0][start:end]) + match[0][end:]
