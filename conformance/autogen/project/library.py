from functools import partial
from typing import Annotated

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Handoff
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core import CancellationToken
from autogen_core.tools import BaseTool, FunctionTool, StaticWorkbench, ToolOverride
from autogen_ext.models.openai import OpenAIChatCompletionClient
from pydantic import BaseModel


class Loan(BaseModel):
    isbn: str
    weeks: int = 3


class Lend(BaseTool[Loan, Loan]):
    def __init__(self):
        super().__init__(Loan, Loan, "lend_book", "Lend a book to the current reader.")

    async def run(self, args, cancellation_token):
        return args


class Catalogue:
    def find_book(self, title: Annotated[str, "Words of the title"], limit: int = 5) -> str:
        """Find books in the catalogue.

        Args:
            title: Any part of it.
        """
        return title


async def shelf_of(branch: str, isbn: str, cancellation_token: CancellationToken) -> str:
    """Say on which shelf a book stands."""
    return isbn


client = OpenAIChatCompletionClient(model="gpt-4o", parallel_tool_calls=False)
shared = [Catalogue().find_book]
archivist = AssistantAgent("Archivist", client, description="Knows the rare books.", tools=shared)
shared.append(Lend())
stacks = AssistantAgent(
    "stacks",
    client,
    workbench=[
        StaticWorkbench(
            [FunctionTool(shelf_of, "Locate a book."), Lend()],
            tool_overrides={"shelf_of": ToolOverride(name="locate_book", description="Say where a book stands.")},
        )
    ],
)
desk = AssistantAgent(
    "desk",
    client,
    tools=[
        *shared,
        FunctionTool(partial(shelf_of, "main"), description="Locate a book in the main branch."),
        AgentTool(archivist),
        TeamTool(RoundRobinGroupChat([stacks], max_turns=1), "ask_stacks", "Have a book fetched from the stacks."),
    ],
    handoffs=[
        "FinesOffice",
        Handoff(target="user", name="ask_reader", description="Put a question to the reader."),
        Handoff(target=stacks.name),
    ],
    system_message="Use find_book, then lend_book. For debts, call transfer_to_finesoffice.",
)
