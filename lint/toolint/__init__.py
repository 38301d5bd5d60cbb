"""Checks that what an LLM agent is told matches the tools that it is given."""

from toolint.version import __version__

__all__ = ["__version__"]
