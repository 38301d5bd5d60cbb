"""The frozen data types that all other layers share."""

from importlib import import_module
from typing import TYPE_CHECKING

from toolint.model.atom import Atom, Kind
from toolint.model.condition import FALSE, TRUE, Condition, all_of, any_of
from toolint.model.finding import Finding, Note, Problem, Related, Severity
from toolint.model.gap import Failure, Fault, Gap
from toolint.model.place import Origin, Place, Quote, Span, rough_span
from toolint.model.text import EMPTY, HOLE, Hole, Piece, Text

__all__ = [
    "EMPTY", "FALSE", "HOLE", "TRUE", "Atom", "Condition", "Exposure", "Failure", "Fault", "Finding", "Gap", "Hole",
    "Kind", "Note", "Offer", "Origin", "Piece", "Place", "Problem", "Prompt", "Quote", "Related", "Request", "Role",
    "RoleKind", "Schema", "Scope", "SearchPolicy", "Severity", "Span", "Text", "Tool", "all_of", "any_of", "rough_span",
]  # fmt: skip

# A run that the cache answers needs no role, and making these classes would be a tenth of its time.
if TYPE_CHECKING:
    from toolint.model.request import Request
    from toolint.model.role import Prompt, Role, RoleKind, Scope
    from toolint.model.search import SearchPolicy
    from toolint.model.tool import Exposure, Offer, Schema, Tool
else:

    def __getattr__(name):
        for module in ("request", "role", "search", "tool") if name in __all__ else ():
            if name in (found := vars(import_module(f"{__name__}.{module}"))):
                return globals().setdefault(name, found[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
