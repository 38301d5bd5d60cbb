"""Runs real frameworks against a mock on loopback, and compares what they send with what toolint works out.

python conformance/check.py [NAME...] [--python PATH] [--record]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import venv
from pathlib import Path

from model_server import Mock

from toolint.model import TRUE, Exposure, Offer, Span
from toolint.run.check import survey_paths
from toolint.wire.request_tools import requested_tools

HERE = Path(__file__).resolve().parent
QUIET = {
    "AGNO_TELEMETRY": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "AWS_EC2_METADATA_DISABLED": "true",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MASTRA_TELEMETRY_DISABLED": "1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}
KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


def install(folder, scratch):
    venv.create(scratch / "env", with_pip=True)
    python = scratch / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "-q", "-r", folder / "requirements.txt"], check=True)
    return python


def capture(command, project):
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        roots = ("CONFORMANCE_MOCK", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST", "AWS_ENDPOINT_URL")
        env = QUIET | dict.fromkeys(KEYS, "unused") | dict.fromkeys(roots, mock.url)
        env |= dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), mock.url + "/v1")
        env |= {"PATH": os.environ["PATH"], "HOME": str(project.parent), "PYTHONPATH": f"{project}{os.pathsep}{HERE}"}
        done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, timeout=300, input="")
        mock.shutdown()
        return mock.requests, done


def differences(role, body):
    """An unset variable and a run-time choice can go either way, so a conditional tool may be absent."""
    sent = {each.tool.name: each for each in requested_tools(body, Span("")) if isinstance(each, Offer)}
    ours = {offer.tool.name: offer for offer in role.offers}
    for name in sorted(sent.keys() - ours.keys()) if role.is_complete else ():
        yield f"`{name}` was sent, but we lack it"
    for name, offer in ours.items():
        if name not in sent:
            if offer.when is TRUE and offer.exposure is Exposure.VISIBLE and (sent or not role.calls_as_code):
                yield f"`{name}` was not sent"
        elif not offer.tool.builtin:
            mine, real = offer.tool, sent[name].tool
            if mine.description.exact is not None and mine.description.flat.split() != real.description.flat.split():
                yield f"`{name}`: we say {mine.description.flat!r}, it sent {real.description.flat!r}"
            for key in ("properties", "required") if mine.schema_is_complete else ():
                expected, got = (sorted((tool.schema or {}).get(key, ())) for tool in (mine, real))
                if expected != got:
                    yield f"`{name}`: we say {key} {expected}, it sent {got}"


def failure(requests, done):
    if done.returncode or not requests:
        output = done.stdout[-800:] + done.stderr[-1500:]
        return f"{Path(done.args[-1]).name} exited {done.returncode} after {len(requests)} roles:\n{output}"
    return None


def record(folder):
    """Runs a TypeScript project. If that succeeds, what it sent replaces its `recorded.json`."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        sys.exit("--record needs node (22.18 or later) and npm on the PATH.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy = shutil.copytree(folder, scratch / folder.name)
        # The packages go at the top, where the project, run.ts and the shared modules all find them.
        for path in (folder / "project" / "package.json", *HERE.glob("*.ts")):
            shutil.copy(path, scratch)
        subprocess.run([npm, "install", "--ignore-scripts", "--loglevel=error"], cwd=scratch, check=True)
        requests, done = capture([node, copy / "run.ts"], copy / "project")
    if problem := failure(requests, done):
        yield problem
    else:
        (folder / "recorded.json").write_text(json.dumps(requests, indent=2) + "\n", "utf-8")
        print(f"{done.stdout}{folder.name}: recorded {len(requests)} roles")


def check(folder, python, is_recording):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        project = shutil.copytree(folder / "project", scratch / "project")
        roles = survey_paths(cwd=project).roles
        if (folder / "run.ts").exists():
            yield from record(folder) if is_recording else ()
            if not (folder / "recorded.json").exists():
                yield "there is no recorded.json: --record writes it"
                return
            requests = json.loads((folder / "recorded.json").read_text("utf-8"))
        else:
            requests, done = capture([python or install(folder, scratch), "-P", folder / "run.py"], project)
            if problem := failure(requests, done):
                yield problem
    for role_name, body in requests.items():
        found = [list(differences(role, body)) for role in roles if role_name in (role.name, role.id)]
        yield from (f"{role_name}: {text}" for text in min(found, key=len, default=["we have no such role"]))
    print(f"{folder.name}: compared {len(requests)} roles")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    runners = [*HERE.glob("*/run.py"), *HERE.glob("*/run.ts")]
    parser.add_argument("names", nargs="*", default=sorted(path.parent.name for path in runners))
    parser.add_argument("--python", help="an interpreter that has the framework, instead of a fresh install")
    parser.add_argument("--record", action="store_true", help="run the TypeScript projects again, which needs Node")
    options = parser.parse_args()
    python = options.python and os.path.abspath(options.python)
    problems = [f"{name}: {text}" for name in options.names for text in check(HERE / name, python, options.record)]
    print("\n".join(problems) or "Everything agrees.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
