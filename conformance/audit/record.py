"""Records what real frameworks tell a model when a tool call goes wrong, against a scripted model on loopback.

python conformance/audit/record.py NAME... --python PATH [--out DIR]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from check import KEYS, QUIET  # noqa: E402
from scripted_model import ScriptedModel  # noqa: E402


def record(name, python, out):
    """Writes NAME.jsonl, and copies any NAME*.json that the runner saved in its working folder."""
    print(name, flush=True)
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel(Path(scratch, f"{name}.jsonl")) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        env = QUIET | dict.fromkeys(KEYS, "unused") | {"ANTHROPIC_BASE_URL": model.url}
        env |= dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), model.url + "/v1")
        env |= {"PATH": os.environ["PATH"], "HOME": scratch, "PYTHONPATH": str(HERE)}
        env["PYDANTIC_ERRORS_INCLUDE_URL"] = "0"  # The logs are test data, and name no host.
        command = [python, "-B", "-P", HERE / "runners" / f"{name}.py"]
        done = subprocess.run(command, cwd=scratch, env=env, stderr=subprocess.PIPE, text=True, timeout=300, input="")
        model.shutdown()
        if done.returncode or not model.exchanges:
            print(f"  exited {done.returncode} after {model.exchanges} exchanges:\n{done.stderr[-1500:]}")
            return False
        for log in Path(scratch).glob(f"{name}*.json*"):
            shutil.copy(log, out)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=sorted(path.stem for path in HERE.glob("runners/*.py")))
    parser.add_argument("--python", required=True, help="an interpreter that has the framework")
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "tests" / "audit" / "recorded")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    recorded = [record(name, os.path.abspath(options.python), options.out) for name in options.names]
    return not all(recorded)


if __name__ == "__main__":
    sys.exit(main())
