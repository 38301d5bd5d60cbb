"""Loads recorded traces into a Phoenix of its own, and saves each way in which that exports them.

    unshare -rn sh -c 'ip link set lo up && python conformance/audit/traces/phoenix_exports.py'

It needs arize-phoenix 20.26.1. The namespace is there because Phoenix opens its gRPC port on every interface.
"""

import base64
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

from google.protobuf.json_format import Parse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from phoenix.client import Client

TRACES = Path(__file__).resolve().parents[3] / "tests" / "audit" / "traces"
URL = "http://127.0.0.1:6006"
SETTINGS = {
    "PHOENIX_HOST": "127.0.0.1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
}


def when_ready(ask):
    for _ in range(120):
        with suppress(OSError):
            if answer := ask():
                return answer
        time.sleep(1)
    raise TimeoutError


def load(name):
    text = gzip.decompress((TRACES / f"{name}.json.gz").read_bytes()).decode()
    # OTLP/JSON has ids in hex, and protobuf's JSON in base64.
    text = re.sub(r'(Id":")([0-9a-f]+)', lambda id: id[1] + base64.b64encode(bytes.fromhex(id[2])).decode(), text)
    spans = Parse(text, ExportTraceServiceRequest())
    spans.resource_spans[0].resource.attributes.add(key="openinference.project.name").value.string_value = name
    request = Request(f"{URL}/v1/traces", spans.SerializeToString(), {"Content-Type": "application/x-protobuf"})
    when_ready(lambda: urlopen(request).status)
    count = sum(len(scope.spans) for scope in spans.resource_spans[0].scope_spans)
    when_ready(lambda: len(json.loads(fetch(name, "spans"))["data"]) == count)


def fetch(name, path):
    return urlopen(f"{URL}/v1/projects/{name}/{path}?limit=1000").read().decode()


def save(name, text):
    (TRACES / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        env = SETTINGS | {"PATH": os.environ["PATH"], "HOME": scratch, "PHOENIX_WORKING_DIR": scratch}
        command = [sys.executable, "-m", "phoenix.server.main", "serve"]
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as server:
            try:
                for name in ("openinference_agents", "pydantic_ai"):
                    load(name)
                    save(f"{name}_phoenix_api", fetch(name, "spans"))
                    save(f"{name}_phoenix_otlp", fetch(name, "spans/otlpv1"))
                    frame = Client(base_url=URL).spans.get_spans_dataframe(project_identifier=name)
                    save(f"{name}_phoenix_frame", frame.to_json(orient="records", lines=True))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
