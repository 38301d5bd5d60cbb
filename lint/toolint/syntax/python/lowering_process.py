"""Runs the lowering in one child process, which serves a whole run.

On deep nesting, libcst's native parser overflows the stack or takes minutes, and neither can be caught in-process.
"""

from __future__ import annotations

import ast
import atexit
import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from functools import lru_cache

from toolint.project.child import start_child
from toolint.project.limits import LOWERING_SECONDS, RECURSION_LIMIT

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_lock = threading.Lock()
_children: dict[int, subprocess.Popen[bytes]] = {}  # by our own process id: a fork must not share the pipes


def lower_apart(source: str) -> ast.Module | SyntaxError | None:
    """The lowered tree or the fault in the source; None when it was too much for the parser."""
    result: ast.Module | SyntaxError | None = pickle.loads(_answer(source))
    return result


@lru_cache(maxsize=256)  # the projects of a workspace import the same modules, and each needs a tree of its own
def _answer(source: str) -> bytes:
    with _lock:
        child = _children.get(os.getpid()) or _start()
        assert child.stdin and child.stdout
        try:
            pickle.dump(source, child.stdin)
            child.stdin.flush()
            answer: bytes = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop()
            return pickle.dumps(None)
        except BaseException:  # its late answer must not be taken for the next file's
            _stop()
            raise
        return answer


def _start() -> subprocess.Popen[bytes]:
    child = _children[os.getpid()] = start_child(__name__)
    assert child.stdout
    if child.stdout.readline() != b"ready\n":
        _stop()
        raise RuntimeError("could not load libcst, which reads newer Python syntax; reinstall toolint")
    return child


@atexit.register
def _stop() -> None:
    if child := _children.pop(os.getpid(), None):
        with suppress(OSError), child:
            child.kill()


def serve() -> None:
    """The child's side: answers each source on standard input, until that closes."""
    from toolint.syntax.python.lowering import lower

    warnings.simplefilter("ignore")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setrecursionlimit(RECURSION_LIMIT)
    answer = b"ready\n"
    while True:
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
        source = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(LOWERING_SECONDS, exit=True)  # fires even inside native code
        try:
            answer = pickle.dumps(lower(source))
        except SyntaxError as error:
            answer = pickle.dumps(error)
        except (RecursionError, MemoryError):
            answer = pickle.dumps(None)
        except Exception as error:  # a crash here would be reported as deep nesting
            answer = pickle.dumps(SyntaxError(f"its newer syntax could not be read ({error!r})"))
        faulthandler.cancel_dump_traceback_later()
        answer = pickle.dumps(answer)  # so that the parent can tell where it ends without unpacking it
