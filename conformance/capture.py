"""What a project's `run.py` uses to tell the mock which role is speaking. It runs under the framework's Python."""

import json
import os
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener


def _post(path, body):
    request = Request(os.environ["CONFORMANCE_MOCK"] + path, json.dumps(body).encode())
    build_opener(ProxyHandler({})).open(request, timeout=10).close()


@contextmanager
def role(name):
    """The first request in the block is that role's. The mock's reply may not satisfy the framework, which is fine."""
    _post("/role", name)
    try:
        yield
    except Exception as error:
        print(f"{name}: the run ended with {error!r}"[:400])
    finally:
        _post("/role", None)


def listed(name, tools):
    """For an MCP server: its `tools/list` reply."""
    with role(name):
        _post("/tools/list", {"tools": tools})
