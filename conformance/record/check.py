"""Runs the providers' own clients under `toolint record`, and checks that each takes the answer and is recorded.

    python conformance/record/check.py PYTHON [NODE_FOLDER]

PYTHON has openai, anthropic, google-genai, ollama and litellm. NODE_FOLDER has the `node_modules` that `clients.mjs`
imports. Each client sends a system prompt of its own, "Client NAME.", and prints that name if it got the answer.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def check(folder, *command):
    with tempfile.TemporaryDirectory() as saved:
        record = [sys.executable, "-m", "toolint", "record", "--to", saved, "--", *command]
        ran = subprocess.run(record, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
        recordings = [json.loads(path.read_text("utf-8")) for path in Path(saved).iterdir()]
    apis = {re.search(r"Client (\S+)\.", json.dumps(each))[1]: each["api"] for each in recordings}
    answered = ran.stdout.split()
    for name in answered:
        print(f"{name}: {apis.get(name, 'NOT RECORDED')}")
    return ran.returncode == 0 and bool(answered) and set(answered) == apis.keys()


def main(python, node_folder=None):
    with tempfile.TemporaryDirectory(dir=node_folder) as folder:
        passed = check(folder, python, HERE.resolve() / "clients.py")
        if node_folder:
            passed &= check(folder, "node", shutil.copy(HERE / "clients.mjs", folder))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
