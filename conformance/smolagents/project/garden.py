from smolagents import CodeAgent, FinalAnswerTool, OpenAIServerModel, Tool, ToolCallingAgent, tool

model = OpenAIServerModel(model_id="gpt-4o")


@tool
def water_bed(bed: str, litres: float | None, method: str = "drip") -> str:
    """Water one bed.

    Rules:
        Never at noon.

    Args:
        bed: The bed's label.
        litres: How much, or nothing for the usual amount.
        method: How to water. (choices: ["drip", "spray"])

    Returns:
        What was done.
    """
    return f"{bed}: {litres} by {method}"


class Sensor(Tool):
    output_type = "number"

    def __init__(self, quantity):
        self.name = f"measure_{quantity}"
        self.description = f"Measure the {quantity} of a bed."
        self.inputs = {"bed": {"type": "string", "description": "The bed's label."}}
        self.inputs["depth"] = {"type": "integer", "description": "Centimetres.", "nullable": True}
        super().__init__()

    def forward(self, bed, depth=None):
        return len(bed) + (depth or 0)


class Report(FinalAnswerTool):
    description = "Hand in the day's report."
    inputs = {"summary": {"type": "string", "description": "What was done."}}  # noqa: RUF012

    def forward(self, summary):
        return summary


class Inspector(ToolCallingAgent):
    def __init__(self, *quantities):
        sensors = [Sensor(quantity) for quantity in quantities]
        super().__init__([*sensors, Report()], model, name="inspector", description="Inspects beds.", max_steps=1)


inspector = Inspector("moisture", "acidity", "warmth")
del inspector.tools["measure_warmth"]

foreman = ToolCallingAgent([FinalAnswerTool()], model, managed_agents=[inspector], max_steps=1)
foreman.tools.update({water_bed.name: water_bed})
foreman.prompt_templates["system_prompt"] += "\nAsk inspector before you call water_bed."

planner = CodeAgent(tools=[water_bed], model=model, instructions="Plan the week with water_bed.", max_steps=1)
