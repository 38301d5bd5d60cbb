"""Records the traces that real instrumentations write of the scripted calls. They are exported to files only.

python conformance/audit/traces/record.py NAME... --python PATH [--out DIR]
"""

import argparse
import gzip
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parents[1])]

from check import KEYS, QUIET  # noqa: E402
from scripted_model import ScriptedModel  # noqa: E402

from runs import RUNS  # noqa: E402


def record(name, python, out):
    print(name, flush=True)
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel(Path(scratch, "exchanges")) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        env = QUIET | dict.fromkeys(KEYS, "unused") | {"OTEL_SDK_DISABLED": "false", "PYDANTIC_ERRORS_INCLUDE_URL": "0"}
        env |= {"ANTHROPIC_BASE_URL": model.url, "OPENAI_BASE_URL": model.url + "/v1"}
        env |= {"PATH": os.environ["PATH"], "HOME": scratch, "PYTHONPATH": str(HERE.parent)} | RUNS[name].environment
        command = [python, "-B", "-P", HERE / "runs.py", name]
        done = subprocess.run(command, cwd=scratch, env=env, stderr=subprocess.PIPE, text=True, timeout=300, input="")
        model.shutdown()
        if done.returncode or not model.exchanges:
            print(f"  exited {done.returncode} after {model.exchanges} exchanges:\n{done.stderr[-1500:]}")
            return False
        trace = _without_folders(Path(scratch, "trace").read_text(encoding="utf-8"))
    (out / f"{name}.json.gz").write_bytes(gzip.compress(trace.encode(), mtime=0))
    return True


def _without_folders(trace):
    """A traceback names the folders of whoever recorded it."""
    return re.sub(r'(File \\+")/[^"]*/', r"\1", trace)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=sorted(RUNS))
    parser.add_argument("--python", required=True, help="an interpreter that has the instrumentation")
    parser.add_argument("--out", type=Path, default=HERE.parents[2] / "tests" / "audit" / "traces")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    recorded = [record(name, os.path.abspath(options.python), options.out) for name in options.names]
    return not all(recorded)


if __name__ == "__main__":
    sys.exit(main())
