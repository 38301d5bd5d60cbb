"""Kinds of false error that real projects showed."""

from support import findings, role, tool_names

NAMES = ["unknown-tool", "hidden-tool"]


def severities(folder, source):
    return [each.severity for each in findings(folder, {"app.py": source}, select=NAMES)]


def test_calls_that_the_model_writes_as_text(tmp_path):
    source = """
        import openai
        rules = "You have these tools:\\\\n- open_gate(name): lets a van in\\\\n{}"
        openai.OpenAI().chat.completions.create(model="m", messages=[{{"role": "system", "content": rules}}])
    """.replace("\\\\", "\\")
    assert severities(tmp_path / "text", source.format("Write TOOL: and then the call.")) == []
    assert severities(tmp_path / "none", source.format("Be brief.")) == ["error"]


def test_a_structured_answer_may_be_called_a_tool(tmp_path):
    source = """
        from langchain_core.tools import tool
        from langchain_openai import ChatOpenAI
        from pydantic import BaseModel
        class Outline(BaseModel):
            title: str
        elsewhere = tool(Outline)
        ChatOpenAI().with_structured_output(Outline).invoke([("system", "Call the Outline tool.")])
    """
    assert severities(tmp_path, source) == []


def test_a_hosted_tool_under_its_class_name_is_no_error(tmp_path):
    source = """
        from agents import Agent, WebSearchTool
        Agent(name="a", instructions="Call the `WebSearchTool` tool first.", tools=[WebSearchTool()])
    """
    assert severities(tmp_path, source) == ["warning"]


def test_a_parameter_of_an_http_api_is_no_tool(tmp_path):
    source = """
        from agents import Agent
        LIMIT = {"name": "page_size", "in": "query", "description": "Rows on a page.", "schema": {"type": "integer"}}
        Agent(name="a", instructions="Call the `page_size` tool.")
    """
    assert [each.rule for each in findings(tmp_path, {"app.py": source}, select=NAMES)] == ["unknown-tool"]


def test_a_branch_of_a_result_that_the_servers_own_mode_rules_out(tmp_path):
    source = """
        import os
        from fastmcp import FastMCP
        LOCAL = bool(os.getenv("LOCAL"))
        if LOCAL:
            server = FastMCP("port")
        else:
            server = FastMCP("port", auth=None)

        @server.tool
        def find_berth(length: int) -> str:
            "Name a free berth."
            return "Call `set_password` first." if LOCAL else "Sign in on the web."

        if LOCAL:
            @server.tool
            def set_password(word: str) -> str:
                "Store the password."
    """
    assert severities(tmp_path, source) == []


def test_a_module_that_a_function_imports_only_so_that_it_registers(tmp_path):
    files = {
        "port/__init__.py": "",
        "port/tools/__init__.py": "from .berths import find_berth",
        "port/tools/registry.py": """
            TOOLS = []
            def listed():
                def add(function):
                    TOOLS.append(function)
                    return function
                return add
            def register_all(server):
                for each in TOOLS:
                    server.tool()(each)
        """,
        "port/tools/berths.py": "from .registry import listed\n@listed()\ndef find_berth(): 'Name a free berth.'",
        "port/tools/tides.py": "from .registry import listed\n@listed()\ndef read_tides(): 'Give the tides.'",
        "port/server.py": """
            from fastmcp import FastMCP
            server = FastMCP("port", instructions="Call `read_tides`, then `find_berth`.")
            def register():
                from .tools import berths, tides
                from .tools.registry import register_all
                register_all(server)
            register()
        """,
    }
    assert findings(tmp_path, files, select=NAMES) == []


def test_a_filter_in_a_long_loop_of_registrations_is_not_dropped(tmp_path):
    functions = "".join(f"def {kind}_job{n}(): 'Does job {n}.'\n" for n in range(150) for kind in ("config", "handle"))
    server = """
        import inspect, jobs
        from fastmcp import FastMCP
        def build():
            server = FastMCP("port")
            for step in range(500):
                print(step, step + 1, step + 2, step + 3)
            for name, function in inspect.getmembers(jobs, inspect.isfunction):
                if not (inspect.isfunction(function) and name.startswith("handle_")):
                    continue
                server.tool(name=name[7:])(function)
            return server
        build().run()
    """
    found = role(tmp_path, {"jobs.py": functions, "server.py": server})
    assert sorted(tool_names(found)) == sorted(f"job{n}" for n in range(150))


def test_a_server_that_fails_to_start_hides_no_tool(tmp_path):
    source = """
        import os
        from fastmcp import FastMCP
        server = FastMCP("port", instructions="Call `read_tides` first.")
        def read_tides(): "Give the tides."
        def find_berth(): "Name a free berth."
        {}
        if os.getenv("STARTS"):
            server.add_tool(read_tides)
    """
    assert severities(tmp_path / "none", source.format("")) == []
    assert severities(tmp_path / "some", source.format("server.add_tool(find_berth)")) == ["error"]


def test_a_fallback_to_another_parser_does_not_make_a_file_broken(tmp_path):
    source = """
        import json
        from agents import Agent
        try:
            import yaml
        except ImportError:
            yaml = None
        with open("pilot.yaml") as file:
            settings = yaml.safe_load(file) if yaml else json.load(file)
        Agent(name="pilot", instructions=settings["prompt"])
    """
    found = findings(tmp_path, {"app.py": source, "pilot.yaml": "prompt: Call the `read_tides` tool.\n"})
    assert [each.rule for each in found] == ["unknown-tool"]
