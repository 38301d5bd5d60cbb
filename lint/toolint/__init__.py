"""Checks that what an LLM agent is told matches the tools that it is given."""

from toolint.errors import ToolintError
from toolint.version import __version__

__all__ = ["Finding", "Result", "ToolintError", "__version__", "check", "check_request", "check_submission"]

TYPE_CHECKING = False  # type checkers take it for true; importing `typing` would delay the command's start
if TYPE_CHECKING:
    from toolint.api import Finding, Result, check, check_request, check_submission
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'toolint' has no attribute {name!r}")
        from toolint import api

        return getattr(api, name)

    def __dir__():
        return [*globals(), *__all__]
