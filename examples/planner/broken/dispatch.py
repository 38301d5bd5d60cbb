"""Runs the calls that a model makes."""

from collections import deque

loaded = deque(maxlen=8)  # the tools whose schemas are in the request


def dispatch(tools, name, arguments):
    if name not in loaded:
        raise RuntimeError(f"Unknown tool: {name}")
    return tools[name](**arguments)
