"""Quick tests of a Python file's bytes, which spare most files a parse."""

from __future__ import annotations

import re

from toolint.project.files import Files
from toolint.project.scans import has_match

PROMPT_NAME = r"(?i:prompt|instruction|system_?(?:message|msg|template))"
ADDRESS = r"You are (?:an? |the |[A-Z{])"  # how most system prompts open

_OPENING = 400  # characters

# Each is a pattern, and then words that must be there too. A pattern that opens with fixed letters is far quicker.
_TOOL_SHAPES = (
    (r"""parameters["'] *:""", "description"),
    (r"""chema["'] *:""", "description"),
    (r"""name *(?::[^=\n]+)?= *["']""", "description", "class "),
    (r"register\w*\(", "tool"),
    (r"register\w*\(", "Tool"),
    (r"register\w*\(", "TOOL"),
    (r"@[\w.]*(?:tool|Tool\(|skill\(|kernel_function)",),
    (r"_tool\(",),
    (r"__name__", "description", "def "),
    (r"class \w*(?:\([^)]*)?Tool",),
    (r"Tool\w*\(\s*name=", "desc"),
    (r"def (?:get_)?name\(", "description"),
)
_PROMPT_CONSTANT = rf"""\w*{PROMPT_NAME}\w* *(?::[^=\n]+)?= *[\w.(\s\\]{{0,40}}["']"""


def has_tool_shape(files: Files, path: str) -> bool:
    return any(files.scan(path, has_match, *shape) for shape in _TOOL_SHAPES)


def is_module_of_prompts(path: str) -> bool:
    """As `prompts.py`, `system_prompt.py` and any module under `prompts/` are."""
    return bool(re.search(r"(?:^|/)(?:prompts?/|(?:\w+_)?prompts?\.py$)", path))


def opens_as_prompt(text: str) -> bool:
    """At the start of a line or of a quotation, among its first few."""
    return re.search(rf"""(?m)(?:^|["'>])[ \t]*{ADDRESS}""", text[:_OPENING]) is not None


def may_hold_prompts(files: Files, path: str) -> bool:
    if is_module_of_prompts(path) or files.scan(path, has_match, ADDRESS):
        return True
    first_line, later_line = r"\A(?:\xef\xbb\xbf)?", r"\n(?=\w)"
    return any(files.scan(path, has_match, start + _PROMPT_CONSTANT) for start in (first_line, later_line))
