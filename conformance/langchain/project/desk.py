from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ToolSearchMiddleware, dynamic_prompt, wrap_model_call
from langchain.agents.structured_output import ToolStrategy
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_core.messages import SystemMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import ToolNode, create_react_agent
from langgraph_supervisor import create_supervisor
from langgraph_swarm import create_handoff_tool
from tools import Complaint, Tides, book, cancel, find_ferry, refund, weather

llm = ChatOpenAI(model="gpt-4o")


class Harbour(AgentMiddleware):
    tools = (Tides(),)

    def wrap_model_call(self, request, handler):
        blocks = [*request.system_message.content_blocks, {"type": "text", "text": "Check tide_table first."}]
        return handler(request.override(system_message=SystemMessage(content=blocks)))


@dynamic_prompt
def greeting(request):
    return request.system_prompt + " Answer briefly."


@wrap_model_call
def no_cancelling(request, handler):
    return handler(request.override(tools=[each for each in request.tools if each is not cancel]))


clerk = create_agent(
    llm,
    [find_ferry, book, cancel, refund, weather],
    system_prompt="You sell {ferry} tickets.",
    middleware=[greeting, Harbour(), no_cancelling],
    response_format=ToolStrategy(Complaint),
    name="clerk",
)
searcher = create_agent(
    llm,
    [find_ferry, book],
    system_prompt="Search for what you lack.",
    middleware=[ToolSearchMiddleware(searchable_tools=[book])],
)
pilot = create_react_agent(
    llm,
    ToolNode([weather, create_handoff_tool(agent_name="Back Office-2")]),
    prompt=lambda state: [SystemMessage("You advise skippers."), *state["messages"]],
    name="Sea-Pilot",
)
chief = create_supervisor([clerk, pilot], model=llm, prompt="Route.", handoff_tool_prefix="ask_").compile()

template = ChatPromptTemplate.from_messages(
    [("system", "You work at {port}. Keep {{braces}}."), MessagesPlaceholder("agent_scratchpad", optional=True)]
).partial(port="Oban")
refunder = template | llm.bind_tools([refund, Complaint]) | StrOutputParser()
classic = create_tool_calling_agent(llm, [find_ferry], template)
executor = AgentExecutor(agent=classic, tools=[find_ferry, book])
