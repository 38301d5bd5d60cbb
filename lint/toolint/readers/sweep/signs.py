"""Quick tests of a Python file's bytes, which spare most files a parse."""

from __future__ import annotations

import re

PROMPT_NAME = r"(?i:prompt|instruction|system_?(?:message|msg|template))"


def has_tool_shape(source: bytes) -> bool:
    if b"description" in source and (
        re.search(rb"""["'](?:parameters|input_?[sS]chema)["'] *:""", source)
        or (b"class " in source and re.search(rb"\n[ \t]+name *(?::[^=\n]+)?= *[\"']", source))
    ):
        return True
    if b"register" in source and re.search(rb"(?i)tool", source) and re.search(rb"register\w*\(", source):
        return True
    return re.search(rb"@[\w.]*(?:tool|kernel_function)|_tool\(", source) is not None


def has_prompt_constant(source: bytes) -> bool:
    assignment = rb"\n\w*" + PROMPT_NAME.encode() + rb"""\w* *(?::[^=\n]+)?= *[\w.(\s\\]{0,40}["']"""
    return re.search(assignment, b"\n" + source.removeprefix(b"\xef\xbb\xbf")) is not None
