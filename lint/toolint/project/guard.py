"""Keeps one fault, or one huge input, from costing the user a whole run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from toolint.errors import ConfigError, TooLarge, ToolintError
from toolint.model import Failure, Span
from toolint.project.limits import Limits

_LONGEST_REASON = 200


class Guard:
    """Collects what one run failed to check, and counts the run's steps. A run with a failure exits 2."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.failures: list[Failure] = []
        self.steps = 0

    @contextmanager
    def contained(self, subject: str, span: Span | None = None) -> Iterator[None]:
        """Turns a bug of ours into a Failure, and goes on after the block. `subject` is what the block checks."""
        try:
            yield
        except Exception as error:
            self.crashed(error, subject, span)

    def crashed(self, error: Exception, subject: str, span: Span | None = None) -> None:
        """Raises `error` again if it is the user's to mend, since its message says how."""
        if isinstance(error, TooLarge):
            self.fail(Failure(error.subject, error.reason, span, is_bug=False))
            return
        if isinstance(error, ConfigError) and any(failure.is_bug for failure in self.failures):
            # The config may be right, and speak of a role that the crash lost.
            self.fail(Failure(subject, error.reason.rstrip("."), error.span, is_bug=False))
            return
        if isinstance(error, (ToolintError, ConfigError)):
            raise error
        if os.environ.get("TOOLINT_DEBUG"):
            import traceback

            traceback.print_exception(error)
        if isinstance(error, MemoryError):
            self.fail(Failure(subject, "toolint ran out of memory", span, is_bug=False))
        else:
            from toolint.safety.masking import masked

            words = masked(str(error))[:_LONGEST_REASON]
            self.fail(Failure(subject, f"toolint crashed: {type(error).__name__}: {words}", span))

    def fail(self, failure: Failure) -> None:
        if failure not in self.failures[-10:]:
            self.failures.append(failure)

    def affords(self, subject: str, span: Span | None = None, steps: int = 0) -> bool:
        """Charges for a piece of work, or else records that the run's limit leaves it undone."""
        if self.steps + steps > self.limits.run_steps:
            reason = f"the run has reached its limit of {self.limits.run_steps:,} steps; check fewer paths in one run"
            self.fail(Failure(subject, reason, span, is_bug=False))
            return False
        self.steps += steps
        return True
