import json
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import toolint
from support import request, write

BROKEN = request("Call `find_order`.", "find_orders")


def test_the_public_names():
    assert toolint.__all__ == [
        "Finding",
        "Result",
        "ToolintError",
        "__version__",
        "check",
        "check_request",
        "check_submission",
    ]


@pytest.mark.parametrize("paths", ["role.json", Path("role.json"), ["."]])
def test_check(tmp_path, paths):
    with chdir(write(tmp_path, {"role.json": BROKEN})):
        result = toolint.check(paths)
        assert toolint.check(paths, ignore=["unknown-tool"])
    [finding] = result.findings
    assert (result.ok, finding.file, finding.line, finding.suggestion) == (False, "role.json", 6, "find_orders")
    assert str(result).startswith("error[unknown-tool]")


def test_check_request_takes_sdk_objects_and_a_context():
    class Message:
        def model_dump(self, **_):
            return {"role": "system", "content": "Be brief and be kind. " * 300}

    body = json.loads(BROKEN) | {"messages": [Message()]}
    assert toolint.check_request(body).findings == ()
    assert [finding.rule for finding in toolint.check_request(body, context=1100).findings] == ["context-overflow"]


@pytest.mark.parametrize("body", [{"name": "no request"}, {"messages": [object()]}])
def test_a_pass_on_nothing_is_an_error(body):
    with pytest.raises(toolint.ToolintError):
        toolint.check_request(body)


def test_the_pytest_example_passes():
    folder = Path(__file__).parent.parent / "examples/in-pytest"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_requests.py"]
    assert "2 passed" in subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout
