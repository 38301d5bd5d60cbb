"""Quick tests of a source file's bytes, which spare most files a parse."""

from __future__ import annotations

import re

from toolint.project.scans import has_match
from toolint.project.scope_paths import PYTHON, ScopePaths
from toolint.project.scripts import sources_in

PROMPT_NAME = r"(?i:prompt|instruction|persona(?!l)|system_?(?:message|msg|template))"
ADDRESS = r"You are (?:an? |the |[A-Z{])"  # how most system prompts open

_OPENING = 400  # characters
_MODULE_OF_PROMPTS = r"(?:^|/)(?:prompts?/.*|(?:\w+_)?prompts?)\.py$"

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
    (r"Tool(?:Spec|Def|Definition)\(",),
    (r"def (?:get_)?name\(", "description"),
)
_PROMPT_CONSTANT = rf"""\w*{PROMPT_NAME}\w* *(?::[^=\n]+)?= *[\w.(\s\\]{{0,40}}["']"""
_SCRIPT_TOOL_SHAPES = (
    (r"(?:inputSchema|input_schema|parametersJsonSchema)\s*[,:}]", "description"),
    (r"(?:parameters|schema|execute|handler)\s*[,:(}]", "description", "ool"),
    (r"class (?:\w*Tool\b|[^{]{1,200}(?:extends|implements) \w*Tool)", "Tool"),
)
NAMED_PROMPT = r"""\w*(?:\s*:\s*string)?\s*=\s*(?:\w+(?:\.raw)?)?(?=["'`])"""  # follows one of these:
PROMPT_WORDS = ("PROMPT", "INSTRUCTIONS", "systemPrompt", "SystemPrompt")
_SCRIPT_PROMPTS = ((ADDRESS,), *((word + NAMED_PROMPT,) for word in PROMPT_WORDS))


def with_tool_shapes(paths: ScopePaths) -> list[str]:
    return paths.in_order(*(paths.passing(PYTHON, has_match, *shape) for shape in _TOOL_SHAPES))


def is_module_of_prompts(path: str) -> bool:
    """As `prompts.py`, `system_prompt.py` and any module under `prompts/` are."""
    return bool(re.search(_MODULE_OF_PROMPTS, path))


def opens_as_prompt(text: str) -> bool:
    """At the start of a line or of a quotation, among its first few."""
    return re.search(rf"""(?m)(?:^|["'>])[ \t]*{ADDRESS}""", text[:_OPENING]) is not None


def with_signs_of_prompts(paths: ScopePaths) -> list[str]:
    first_line, later_line = r"\A(?:\xef\xbb\xbf)?", r"\n(?=\w)"
    signs = (ADDRESS, first_line + _PROMPT_CONSTANT, later_line + _PROMPT_CONSTANT)
    by_name = paths.passing(_MODULE_OF_PROMPTS, has_match, "")
    return paths.in_order(by_name, *(paths.passing(PYTHON, has_match, sign) for sign in signs))


def scripts_with_tool_shapes(paths: ScopePaths) -> list[str]:
    return paths.in_order(
        *(paths.passing(sources_in(paths.folder), has_match, *shape) for shape in _SCRIPT_TOOL_SHAPES)
    )


def scripts_with_prompts(paths: ScopePaths) -> list[str]:
    return paths.in_order(*(paths.passing(sources_in(paths.folder), has_match, *sign) for sign in _SCRIPT_PROMPTS))
