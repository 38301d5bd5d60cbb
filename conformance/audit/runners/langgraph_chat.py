"""langgraph 1.3.6, Chat, with a `ToolNode` that tells the model what a tool raised."""

from langchain_openai import ChatOpenAI
from langgraph.prebuilt import ToolNode, create_react_agent
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

tools = ToolNode([tide_height, dredge], handle_tool_errors=True)
agent = create_react_agent(ChatOpenAI(model=MODEL), tools, prompt=INSTRUCTIONS)
play(lambda question: agent.invoke({"messages": [("user", question)]}))
