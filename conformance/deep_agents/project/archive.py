from deepagents import FilesystemMiddleware, HarnessProfile, SubAgent, create_deep_agent, register_harness_profile
from deepagents.backends import CompositeBackend, LocalShellBackend, StateBackend
from langchain.agents.middleware import TodoListMiddleware
from langchain_core.tools import tool

register_harness_profile("openai:gpt-4.1", HarnessProfile(excluded_tools=frozenset({"delete", "date_letter"})))


def date_letter(shelfmark: str, margin: int = 5) -> str:
    """Estimate the year in which a letter was written."""
    return shelfmark


@tool("grep")
def search_transcripts(phrase: str) -> str:
    """Search the transcripts for a phrase."""
    return phrase


HELPERS = [
    SubAgent(name="copyist", description="Transcribes letters.", system_prompt="Transcribe.", tools=[]),
    {"name": "binder", "description": "Orders bindings.", "graph_id": "binder"},
]

keeper = create_deep_agent(
    "openai:gpt-4o",
    [date_letter, search_transcripts],
    backend=CompositeBackend(default=LocalShellBackend(root_dir="."), routes={"/notes/": StateBackend()}),
    middleware=[TodoListMiddleware()],
    subagents=HELPERS,
)
visitor = create_deep_agent("openai:gpt-4o", middleware=[FilesystemMiddleware(tools=["ls", "read_file"])])
trainee = create_deep_agent("openai:gpt-4.1", tools=[date_letter])
coder = create_deep_agent("openai:gpt-5.3-codex")
