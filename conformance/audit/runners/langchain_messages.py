"""langchain 1.7.1 with langchain-anthropic 1.9.3, Messages."""

from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from script import CLAUDE, INSTRUCTIONS, dredge, play, tide_height

# Without it a tool that raises ends the run, as the Chat log shows.
report_errors = ToolRetryMiddleware(max_retries=0)
agent = create_agent(
    f"anthropic:{CLAUDE}", [tide_height, dredge], system_prompt=INSTRUCTIONS, middleware=[report_errors]
)
play(lambda question: agent.invoke({"messages": [("user", question)]}), skip=["malformed_1"])
