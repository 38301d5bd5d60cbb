"""Names that read like an order to call a tool, and are none."""

import json

import pytest

from support import flagged, request


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The helper has all tools except Agent, `edit_file` and `read_file`.", []),
        ("Your tools include `edit_file` and `read_file`.", [("unknown-tool", "edit_file")]),
    ],
)
def test_a_tool_that_is_excepted_is_not_counted_on(tmp_path, text, expected):
    assert flagged(tmp_path, {"request.json": request(text, "read_file")}) == expected


@pytest.mark.parametrize(("parameter", "expected"), [("script", []), ("title", [("unknown-tool", "agent")])])
def test_a_function_of_a_tools_script_is_no_tool(tmp_path, parameter, expected):
    body = json.loads(request("Help.", "Agent", "Workflow"))
    body["tools"][1]["function"] |= {
        "description": "Runs a workflow of several steps. Completed agent() calls give their cached results.",
        "parameters": {"type": "object", "properties": {parameter: {"type": "string"}}},
    }
    assert flagged(tmp_path, {"request.json": json.dumps(body)}, select=["unknown-tool"]) == expected
