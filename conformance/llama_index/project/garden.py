import datetime
from typing import Annotated, Any, Literal, Optional

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.tools import FunctionTool, QueryEngineTool, RetrieverTool, ToolMetadata
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel, Field

DEPTH = 2


class Bed(BaseModel):
    row: int
    soil: str = "loam"


def sow(
    plant: Annotated[str, "Its common name"],
    bed: Bed,
    day: datetime.date | None = None,
    *,
    depth=DEPTH,
    light: Literal["sun", "shade"] = "sun",
    note: str = Field("", description="For the label"),
) -> dict[str, Any]:
    """Sow a plant in a bed.

    Args:
        depth (int): In centimetres.
    """
    return {"plant": plant}


async def water(ctx: Context, key: str, litres: Optional[float] = None, rows: tuple[int, ...] = ()) -> None:  # noqa: UP045
    """Water some rows."""


class Shed(BaseToolSpec):
    spec_functions = ("borrow", ("stock", "stock_later"))

    def borrow(self, item: str) -> str:
        """Take an item from the shed."""
        return item

    def stock(self) -> list[str]:
        """List what is in the shed."""
        return []

    async def stock_later(self) -> list[str]:
        return []


llm = OpenAI(model="gpt-4o")
almanac = QueryEngineTool(None, ToolMetadata("Ask the almanac about frost dates.", "frost almanac"))
survey = FunctionTool.from_defaults(lambda **bed: bed, "survey", "Test the soil of a bed.", fn_schema=Bed)
survey.metadata.name = "test_soil"

planter = FunctionAgent(
    name="Planter",
    description="Sows and waters.",
    tools=[sow, FunctionTool.from_defaults(async_fn=water, name="irrigate", partial_params={"key": "k"}), survey],
    llm=llm,
)
keeper = FunctionAgent(
    name="Keeper",
    description="Minds the shed.",
    tools=[*Shed().to_tool_list(), almanac, QueryEngineTool.from_defaults(None), RetrieverTool.from_defaults(None)],
    can_handoff_to=["Nobody"],
    llm=llm,
)
thinker = ReActAgent(name="Thinker", description="Plans the season.", tools=[sow], llm=llm)
solo = AgentWorkflow.from_tools_or_functions([water], llm, "Keep the rows wet with `water`.")


def starting_with(name):
    return AgentWorkflow([planter, keeper, thinker], root_agent=name)
