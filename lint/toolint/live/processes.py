"""Runs a user's command in a process group of its own, so that nothing that it starts outlives us."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType

from toolint.errors import ToolintError

_SECONDS_TO_END = 3
_RESIZE = [] if sys.platform == "win32" else [signal.SIGWINCH]


def run_command(command: Sequence[str], environ: Mapping[str, str]) -> int:
    """Its exit code, as a shell gives it. It has our input and output. Raises KeyboardInterrupt once it has ended."""
    try:
        program = shutil.which(command[0]) or command[0]  # which also finds `npm.cmd` on Windows
        process = subprocess.Popen([program, *command[1:]], env=environ, start_new_session=True)
    except OSError as error:
        raise ToolintError(f"The program `{command[0]}` can't be run: {error.strerror}.") from error
    try:
        # The terminal tells only our own group that its size has changed.
        with _handling(_RESIZE, lambda number, _: _signal_group(process, number)):
            code = process.wait()
    except KeyboardInterrupt:
        _signal_group(process, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
        raise
    finally:
        _signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))
        process.wait()
    return 128 - code if code < 0 else code


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(OSError):  # it has gone
        if sys.platform != "win32":
            os.killpg(process.pid, number)
        elif number != signal.SIGINT:  # the console has sent that to all its programs
            process.kill()


def stopped_like_ctrl_c() -> AbstractContextManager[None]:
    """A program in a group of its own would outlive us if a signal ended us at once."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    return _handling(numbers, signal.default_int_handler)


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
