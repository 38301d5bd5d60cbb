"""Each way of tracing an agent that is recorded. `python runs.py NAME` plays one, and writes the file `trace`.

All need opentelemetry-sdk 1.45.3 and opentelemetry-exporter-otlp-json-file 0.66b2.
"""

import json
import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import script


class Run(NamedTuple):
    play: object
    instrumentors: tuple = ()
    environment: dict = {}  # noqa: RUF012
    to_console: bool = False  # the SDK's console exporters, in place of OTLP


def plain_loop(play=script.play):
    """A harness with no spans of its own, so each request is a trace."""
    from openai import OpenAI

    functions = {"tide_height": script.tide_height, "dredge": script.dredge}
    tools = [_definition(script.tide_height, port="string", day="integer"), _definition(script.dredge, berth="integer")]

    def result_of(call):
        if call.name not in functions:
            return f"Error: unknown tool {call.name}"
        try:
            arguments = json.loads(call.arguments)
            if type(arguments.get("day", 0)) is not int:
                return "Error: invalid arguments: day must be an integer"
            return functions[call.name](**arguments)
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def converse(question):
        messages = [{"role": "system", "content": script.INSTRUCTIONS}, {"role": "user", "content": question}]
        while True:
            reply = OpenAI().chat.completions.create(model=script.MODEL, messages=messages, tools=tools, max_tokens=100)
            messages.append(reply.choices[0].message.model_dump(exclude_none=True))
            if not (calls := reply.choices[0].message.tool_calls):
                return
            messages += [
                {"role": "tool", "tool_call_id": each.id, "content": result_of(each.function)} for each in calls
            ]

    play(converse)


def long_loop():
    """All the calls in one conversation, which outgrows a limit on a span's attributes."""
    plain_loop(lambda converse: converse(" ".join(f"Do job {call_id}." for call_id in script.CALLS)))


def _definition(function, **types):
    schema = {"type": "object", "properties": {name: {"type": types[name]} for name in types}, "required": [*types]}
    described = {"name": function.__name__, "description": function.__doc__, "parameters": schema}
    return {"type": "function", "function": described}


def anthropic_loop():
    from anthropic import Anthropic, beta_tool

    tools = {tool.name: tool for tool in map(beta_tool, (script.tide_height, script.dredge))}

    def result_of(call):
        block = {"type": "tool_result", "tool_use_id": call.id}
        if call.name not in tools:
            return block | {"content": f"Error: unknown tool {call.name}", "is_error": True}
        try:
            return block | {"content": tools[call.name].call(call.input)}
        except Exception as error:
            return block | {"content": repr(error), "is_error": True}

    def converse(question):
        messages = [{"role": "user", "content": question}]
        settings = {"model": script.CLAUDE, "max_tokens": 100, "system": script.INSTRUCTIONS}
        while True:
            offered = [tool.to_dict() for tool in tools.values()]
            reply = Anthropic().messages.create(messages=messages, tools=offered, **settings)
            messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
            if not (calls := [block for block in reply.content if block.type == "tool_use"]):
                return
            messages.append({"role": "user", "content": [*map(result_of, calls)]})

    script.play(converse, skip=["malformed_1"])


def runner(name):
    return lambda: runpy.run_path(str(Path(__file__).parents[1] / "runners" / f"{name}.py"))


def pydantic_ai(**settings):
    def play():
        from pydantic_ai import Agent, InstrumentationSettings

        Agent.instrument_all(InstrumentationSettings(**settings))
        runner("pydantic_ai")()

    return play


def openai_agents():
    """openinference-instrumentation-openai-agents 2.6.0, which listens to the framework's own tracing."""
    from agents import set_trace_processors, set_tracing_disabled
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    set_trace_processors([])  # the default one would upload
    OpenAIAgentsInstrumentor().instrument()
    set_tracing_disabled(False)
    runner("openai_agents")()


LATEST = {"OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
OTEL = ("opentelemetry.instrumentation.openai_v2:OpenAIInstrumentor",)  # 2.4b0, util-genai 0.4b0
OPENLLMETRY = ("opentelemetry.instrumentation.openai:OpenAIInstrumentor",)  # 0.62.4; 0.40.14 flattens messages
OPENLLMETRY_ANTHROPIC = ("opentelemetry.instrumentation.anthropic:AnthropicInstrumentor",)  # 0.62.4
INFERENCE = ("openinference.instrumentation.openai:OpenAIInstrumentor",)  # 0.1.81
INFERENCE_ANTHROPIC = ("openinference.instrumentation.anthropic:AnthropicInstrumentor",)  # 3.1.0
INFERENCE_LANGCHAIN = ("openinference.instrumentation.langchain:LangChainInstrumentor",)  # 0.1.90

RUNS = {
    "otel_spans": Run(plain_loop, OTEL, LATEST | {CAPTURE: "span_only"}),
    "otel_details": Run(plain_loop, OTEL, LATEST | {CAPTURE: "event_only"}),
    "otel_events": Run(plain_loop, OTEL, {CAPTURE: "true"}),
    "otel_events_console": Run(plain_loop, OTEL, {CAPTURE: "true"}, to_console=True),
    "otel_no_content": Run(plain_loop, OTEL),
    "openllmetry": Run(plain_loop, OPENLLMETRY),
    "openllmetry_flat": Run(plain_loop, OPENLLMETRY),
    "openllmetry_flat_crowded": Run(long_loop, OPENLLMETRY, {"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "38"}),
    "openllmetry_anthropic": Run(anthropic_loop, OPENLLMETRY_ANTHROPIC),
    "openinference": Run(plain_loop, INFERENCE),
    "openinference_hidden": Run(
        plain_loop, INFERENCE, {"OPENINFERENCE_HIDE_INPUTS": "true", "OPENINFERENCE_HIDE_OUTPUTS": "true"}
    ),
    "openinference_cut": Run(plain_loop, INFERENCE, {"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "24"}),
    "openinference_crowded": Run(long_loop, INFERENCE, {"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "32"}, to_console=True),
    "openinference_anthropic": Run(anthropic_loop, INFERENCE_ANTHROPIC),
    "openinference_langgraph": Run(runner("langgraph_chat"), INFERENCE_LANGCHAIN + INFERENCE),
    "openinference_agents": Run(openai_agents),
    "pydantic_ai": Run(pydantic_ai()),  # 2.85.0
    "pydantic_ai_nested_console": Run(pydantic_ai(), INFERENCE, to_console=True),
    "pydantic_ai_no_content": Run(pydantic_ai(include_content=False)),
    "pydantic_ai_cut": Run(pydantic_ai(), environment={"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "200"}),
    "strands": Run(runner("strands")),  # 1.70.0
    "strands_latest": Run(runner("strands"), environment=LATEST),
}


def export_to(file, to_console):
    from opentelemetry import _logs, trace
    from opentelemetry.exporter.otlp.json.file._log_exporter import FileLogExporter
    from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor, ConsoleLogRecordExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter

    spans, logs = TracerProvider(), LoggerProvider()
    span_exporter = ConsoleSpanExporter(out=file) if to_console else FileSpanExporter(stream=file)
    log_exporter = ConsoleLogRecordExporter(out=file) if to_console else FileLogExporter(stream=file)
    spans.add_span_processor(BatchSpanProcessor(span_exporter, schedule_delay_millis=600_000))
    logs.add_log_record_processor(BatchLogRecordProcessor(log_exporter, schedule_delay_millis=600_000))
    trace.set_tracer_provider(spans)
    _logs.set_logger_provider(logs)
    return spans, logs


def main(run):
    with open("trace", "w", encoding="utf-8") as file:
        providers = export_to(file, run.to_console)
        for instrumentor in run.instrumentors:
            module, _, name = instrumentor.partition(":")
            getattr(import_module(module), name)().instrument()
        run.play()
        for provider in providers:
            provider.shutdown()


if __name__ == "__main__":
    main(RUNS[sys.argv[1]])
