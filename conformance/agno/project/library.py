from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.models.openai import OpenAIChat
from agno.team import Team, TeamMode
from pydantic import BaseModel
from shelves import Shelves, hours, opening_hours, pay_fine

model = OpenAIChat(id="gpt-4o")


class Answer(BaseModel):
    text: str


def desk_tools(run_context):
    return [Shelves(include_tools=["find_book"]), opening_hours]


lender = Agent(
    name="Lender",
    model=model,
    db=InMemoryDb(),
    tools=[Shelves(lending=True, exclude_tools=["discard_book"])],
    read_chat_history=True,
    read_tool_call_history=True,
    enable_agentic_memory=True,
    enable_agentic_state=True,
    search_past_sessions=True,
    knowledge_retriever=lambda query, **kwargs: [],
)
lender.add_tool(pay_fine)
desk = Agent(name="Front Desk", model=model, tools=desk_tools)
kiosk = Agent(name="Kiosk", model=model, tools=[hours], output_schema=Answer)

branch = Team([lender, desk], name="Branch", model=model, tools=[hours], get_member_information_tool=True)
survey = Team([lender, desk], name="Survey", model=model, delegate_to_all_members=True)
stocktake = Team([branch], name="Stocktake", model=model, mode=TeamMode.tasks, max_iterations=1)
