"""Checks that what an LLM agent is told matches the tools that it is given."""

from toolint.errors import ToolintError
from toolint.public import Finding, Result, check, check_request
from toolint.version import __version__

__all__ = ["Finding", "Result", "ToolintError", "__version__", "check", "check_request"]
