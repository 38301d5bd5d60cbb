"""Each line of `snippets.txt` must give what Node gives, for each way of setting the variables that it names."""

import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

from differential import rendered
from scripts import evaluated, program

SNIPPETS = (Path(__file__).parent / "snippets.txt").read_text(encoding="utf-8").splitlines()
ENVIRONMENTS = [dict(filter(None, pair)) for pair in product((None, ("A", "on")), (None, ("B", "on")))]
RUNNER = """
const AsyncFunction = (async () => {}).constructor;
const { programs, environments } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const run = (code, env) => new AsyncFunction("process", code + "return RESULT;")({ env }).catch(String);
Promise.all(programs.map((code) => Promise.all(environments.map((env) => run(code, env)))))
  .then((results) => console.log(JSON.stringify(results)));
"""


@pytest.fixture(scope="module")
def from_node():
    if (node := shutil.which("node")) is None:
        pytest.skip("Node is not installed")
    given = json.dumps({"programs": list(map(program, SNIPPETS)), "environments": ENVIRONMENTS})
    done = subprocess.run([node, "-e", RUNNER], input=given, capture_output=True, encoding="utf-8", check=True)
    return dict(zip(SNIPPETS, json.loads(done.stdout), strict=True))


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(1, len(SNIPPETS) + 1))
def test_a_snippet_gives_what_node_gives(tmp_path, from_node, snippet):
    text = evaluated(tmp_path, snippet)
    assert [rendered(text, environment) for environment in ENVIRONMENTS] == from_node[snippet]


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(1, len(SNIPPETS) + 1))
def test_a_snippet_leaves_nothing_unknown(tmp_path, snippet):
    assert not evaluated(tmp_path, snippet).holes
