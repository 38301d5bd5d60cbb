"""anthropic 2.25.0, the SDK's tool runner. It uses threads: a later request holds only the new messages."""

from anthropic import Anthropic, beta_tool
from script import CLAUDE, INSTRUCTIONS, dredge, play, tide_height


def converse(question):
    Anthropic().beta.messages.tool_runner(
        model=CLAUDE,
        max_tokens=100,
        system=INSTRUCTIONS,
        tools=[beta_tool(tide_height), beta_tool(dredge)],
        messages=[{"role": "user", "content": question}],
    ).until_done()


play(converse, skip=["malformed_1"])
