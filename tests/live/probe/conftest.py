import json

import pytest

from live.probe.mocks import Mock
from live.probe.projects import shop
from support import run


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in ("TOOLINT_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def serve():
    started = []

    def start(*kind, **behaviour):
        started.append(Mock(*kind, **behaviour).start())
        return started[-1]

    yield start
    for mock in started:
        mock.stop()


@pytest.fixture
def probe(tmp_path):
    """Runs the command on a small project, against a Mock or a URL."""

    def start(server, *flags, files=None, env=None):
        url = getattr(server, "url", server)
        result = run(tmp_path, "probe", "--url", url, *flags, files=files or shop(), env=env)
        assert "crashed" not in result.stderr
        return result

    return start


@pytest.fixture
def checks(probe):
    """The checks of a project's only role, by name. The exit code must agree with them."""

    def start(server, *flags, **more):
        result = probe(server, "--format", "json", *flags, **more)
        assert result.stdout, result.stderr
        found = json.loads(result.stdout)["checks"]
        passed = {check["passed"] for check in found}
        assert result.exit_code == (1 if False in passed else 0 if True in passed else 2), result.stderr
        return {check["name"]: check for check in found}

    return start
