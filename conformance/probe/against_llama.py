"""Runs `toolint probe` against a real llama-server with a small model, set up rightly and in several wrong ways.

pip install -r conformance/probe/requirements.txt
python conformance/probe/against_llama.py [--llama-server PATH] [--keep DIR] [--threads N]
"""

import argparse
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from huggingface_hub import snapshot_download
from to_gguf import FILES, convert

HERE = Path(__file__).resolve().parent
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
WITH_TOOLS = ("--chat-template-file", str(HERE / "with_tools.jinja"))
QUESTION = "Where is my order 1042?"

# For each set-up: the server's flags, and the `passed` and `blame` that some checks must have.
SET_UPS = {
    "the model's own template, which drops tools": (
        (),
        {"context": (True, None), "template": (False, "server"), "first-call": (None, None)},
    ),
    "a template that keeps tools": (
        WITH_TOOLS,
        dict.fromkeys(("model", "context", "template", "first-call", "streamed-call", "thinking"), (True, None)),
    ),
    "the same with the parser off": (
        (*WITH_TOOLS, "--skip-chat-parsing"),
        {"template": (True, None), "first-call": (False, "server"), "streamed-call": (False, "server")},
    ),
    "a context that four slots share, and that the request overflows": (
        (*WITH_TOOLS, "--ctx-size", "1024", "--parallel", "4"),
        {"context": (False, "server"), "first-call": (None, None)},
    ),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--llama-server", default="llama-server", metavar="PATH")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the converted model here, for the next run")
    parser.add_argument("--threads", default="1", metavar="N")
    options = parser.parse_args()
    if not shutil.which(options.llama_server):
        parser.error(f"{options.llama_server} was not found. Install llama.cpp, or pass --llama-server.")
    with tempfile.TemporaryDirectory() as scratch:
        weights = (options.keep or Path(scratch)) / "smollm2-360m-q8_0.gguf"
        if not weights.exists():
            weights.parent.mkdir(parents=True, exist_ok=True)
            convert(Path(snapshot_download(MODEL, allow_patterns=FILES)), weights)
        project = shutil.copytree(HERE / "project", Path(scratch, "project"))
        command = [options.llama_server, "--model", str(weights), "--alias", "smollm2", "--threads", options.threads]
        agreed = []
        for name, (flags, expected) in SET_UPS.items():
            print(name, flush=True)
            with serving([*command, *flags], Path(scratch, "server.log")) as client:
                agreed += compare(client, project, expected)
    print(f"{sum(agreed)} of {len(agreed)} as expected")
    return 0 if all(agreed) else 1


def compare(client: httpx.Client, project: Path, expected: dict) -> list[bool]:
    report = toolint(project, "probe", "--url", str(client.base_url), "--ask", QUESTION, "--times", "1")
    checks = {check["name"]: check for check in report["checks"]}
    rows = [(name, (checks[name]["passed"], checks[name]["blame"]), wanted) for name, wanted in expected.items()]
    rows.append(("prompt tokens", checks["context"]["measured"]["prompt_tokens"], servers_count(client)))
    for name, found, wanted in rows:
        why = "" if found == wanted else f", not {wanted}. {checks.get(name, checks['context'])['detail']}"
        print(f"  {'ok   ' if found == wanted else 'WRONG'} {name}: {found}{why}", flush=True)
    return [found == wanted for _, found, wanted in rows]


def servers_count(client: httpx.Client) -> int:
    """For the request that the project's agent makes, built here from its files without toolint."""
    prompt, tools = ((HERE / "project" / name).read_text("utf-8") for name in ("prompt.md", "tools.json"))
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": QUESTION}]
    body = {"messages": messages, "tools": json.loads(tools), "max_tokens": 1}
    answer = client.post("/v1/chat/completions", json=body).json()
    return answer["usage"]["prompt_tokens"] if "usage" in answer else answer["error"]["n_prompt_tokens"]


def toolint(project: Path, *arguments: str) -> dict:
    command = [sys.executable, "-m", "toolint", *arguments, "--format", "json"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return json.loads(done.stdout)


@contextmanager
def serving(command: list[str], log: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*command, "--offline", "--host", "127.0.0.1", "--port", str(port)]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_ready(client):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.2)
            yield client
        finally:
            server.kill()


def is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


if __name__ == "__main__":
    sys.exit(main())
