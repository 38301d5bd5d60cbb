"""Evaluation must not follow the order of a set: budgets would then be spent in other places from run to run."""

import os
import subprocess
import sys

import pytest

from support import write

PRINT_EACH_FORMULA = """
import toolint
from toolint.model.condition import Table

made = Table.node

def node(table, tested, rank, yes, no):
    print(rank, yes.rank, no.rank)
    return made(table, tested, rank, yes, no)

Table.node = node
toolint.check()
"""
LANGCHAIN = """
    import os
    from langchain.agents import create_agent
    tools, middleware = [] if os.getenv("A") else [print], [] if os.getenv("B") else [print]
    if os.getenv("C"):
        create_agent("openai:gpt-5", tools=tools, middleware=middleware, system_prompt="Mind the shop.")
"""
SCRIPT = """
    import OpenAI from "openai";
    const tools = process.env.A ? [] : [{ type: "function", function: { name: "brew_tea" } }];
    const messages = process.env.B ? [] : [{ role: "system", content: "Mind the shop." }];
    if (process.env.C) new OpenAI().chat.completions.create({ model: "gpt-5", tools, messages });
"""


@pytest.mark.parametrize("files", [{"agent.py": LANGCHAIN}, {"agent.ts": SCRIPT}], ids=["python", "script"])
def test_formulas_are_made_in_one_order_whatever_the_hash_seed(tmp_path, files):
    write(tmp_path, files)
    command = [sys.executable, "-c", PRINT_EACH_FORMULA]
    orders = {
        subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": str(seed)})
        for seed in range(1, 6)
    }
    assert len(orders) == 1 and all(orders)
