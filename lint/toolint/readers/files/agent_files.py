"""The reader for plain agent files: YAML, JSON, TOML or Markdown of no known host, with a prompt and a tool list."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from toolint.model import Fault, Gap, Offer, Prompt, Role, Scope, Span, Text, Tool
from toolint.model.place import rough_span
from toolint.project.files import Unreadable, ancestors, join, normal, parent, stem, suffix
from toolint.readers.claims import Use
from toolint.readers.context import Context
from toolint.readers.files import agent_shapes as shapes
from toolint.readers.files.agent_shapes import AgentSpec, key_name, words
from toolint.readers.files.loaders import file_prompt, inline_prompt
from toolint.readers.files.saved_requests import is_on_a_site
from toolint.syntax.documents import PARSERS, load_document, parse_yaml_stream, span_of, text_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.definitions import is_definition
from toolint.wire.documents import tools_in_document
from toolint.wire.tools import read_tool
from toolint.wire.values import exact, field, items

_PROMPT_PATH = r"(?i)\S+\.(?:md|mdx|txt|j2|jinja2?|hbs|mustache|tmpl|tpl|prompt)"
_REFERENCE = r"[^\W\d][\w.]*:[^\W\d][\w.]*"  # such as `app.tools:ReadFile`
_TOOL_NAME = r"[^\W\d][\w-]*"
_GENERIC_NAMES = ("agent", "config", "spec", "index", "settings")


def read_agent_files(context: Context, earlier: Scope) -> Scope:
    """A tool that a file lists by name gets its definition from the project's own tools, never from a host's."""
    claims = context.claims
    tools = [tool for tool in earlier.tools if not claims.has(rough_span(tool.place).file, Use.HOST_FILE)]
    roles: list[Role] = []
    faults: list[Fault] = []
    for path in shapes.files_with_tools(context.paths):
        if claims.is_firm(path):
            continue
        if suffix(path) == ".json" and is_on_a_site(path) and path not in context.layout.named:
            continue
        data = context.files.read_for_signs(path)
        if not shapes.may_hold_agents(path, data, is_named=path in context.layout.named):
            continue
        context.progress(path)
        file = _AgentFile(context, path, tools)
        with context.guard.contained("this file", Span(path)):
            try:
                roles += file.roles()
            except Unreadable as error:
                if shapes.was_meant_as_agent(path, data.decode("utf-8-sig", "replace")):
                    faults.append(error.fault)
                else:
                    context.leave_out(error.fault)
        faults += file.faults
    offered = (offer.tool for role in roles for offer in role.offers)
    return Scope(earlier.folder, tuple(roles), tuple(offered), faults=tuple(faults))


class _AgentFile:
    def __init__(self, context: Context, path: str, tools: Sequence[Tool]) -> None:
        self.context = context
        self.path = path
        self.tools = tools
        self.at = Span(path)
        self.faults: list[Fault] = []
        self.reads: set[str] = set()

    def roles(self) -> list[Role]:
        files, path = self.context.files, self.path
        if suffix(path) == ".md":
            data, body, _ = read_frontmatter(files, path)
            fields = shapes.fields_of(data)
            if not shapes.is_markdown_agent(fields, path) or not (body.strip() or shapes.prompt_keys(fields)):
                return []
            return [self._role(AgentSpec(data, fields, None, ()), body)]
        if shapes.is_json_without_agents(path, files.read_source(path)):
            return []
        is_yaml = suffix(path) in (".yaml", ".yml")
        documents = list(parse_yaml_stream(files.read_source(path), path)) if is_yaml else [load_document(files, path)]
        roles: dict[str, Role] = {}
        for document in documents:
            for spec in shapes.agent_specs(document, path):
                role = self._role(spec, None)
                if role.id in roles:
                    role = replace(role, variant=str(len(roles) + 1))
                roles[role.id] = role
        return list(roles.values())

    def _role(self, spec: AgentSpec, body: Text | None) -> Role:
        fields = spec.fields
        self.reads = set()
        texts = [each for key in shapes.prompt_keys(fields) for each in self._texts(fields[key], key)]
        if body is not None and body.strip():
            texts.append(inline_prompt(self.context, body))
        found = list(self._listed(fields["tools"], spec))
        offers = {each.tool.name: each for each in found if isinstance(each, Offer)}
        found += _other_sources(spec, self.at, [each.tool for each in offers.values()])
        model = field(fields, "model", "model_name", "model_id", "llm")
        if model is None and shapes.is_among_skills(self.path):
            found.append(Gap(self.at, "it is a skill, and the agent that loads it may have further tools"))
        return Role(
            name=self._name(spec),
            reader="agent-file",
            span=span_of(spec.label or spec.data, self.at),
            prompts=tuple(Prompt(text) for text in texts if isinstance(text, Text)),
            offers=tuple(offers.values()),
            gaps=tuple(each for each in (*found, *texts) if isinstance(each, Gap)),
            tools_span=span_of([key for key in spec.data if key_name(key) == "tools"], self.at),
            model=exact(model) or exact(field(model, "model", "name", "id")),
            peers=frozenset(name for key in words("peer_keys") for name in _names(fields.get(key))),
            reads=frozenset(self.reads),
        )

    def _name(self, spec: AgentSpec) -> str:
        if own := exact(field(spec.fields, "name", "agent_name", "id")):
            return own
        names = (spec.label, stem(self.path), stem(parent(self.path)))
        return str(next((name for name in names if name and name not in _GENERIC_NAMES), stem(self.path)))

    def _texts(self, value: object, key: str) -> Iterator[Text | Gap]:
        if isinstance(value, list):
            for item in value:
                yield from self._texts(item, key)
        elif isinstance(value, Mapping):
            inner = shapes.fields_of(value)
            if inner.get("role") in ("user", "assistant"):
                return
            keys = [each for each in ("file", "path", "inline", "text", "content", "template") if inner.get(each)]
            for each in keys or shapes.prompt_keys(inner):
                yield from self._texts(inner[each], each)
            if not keys and not shapes.prompt_keys(inner):
                yield Gap(span_of(value, self.at), "this prompt is in a form that we don't know", "prompt")
        elif isinstance(value, str):
            spelt = re.sub(r"^(?:file:(?://)?|@)", "", value.strip())
            if re.fullmatch(_PROMPT_PATH, spelt) or key.endswith(("file", "path")):
                yield self._prompt_file(spelt, span_of(value, self.at))
            elif re.fullmatch(r"[\w./:-]+", spelt, re.ASCII):
                yield Gap(span_of(value, self.at), f"`{spelt}` names a prompt that is kept elsewhere", "prompt")
            else:
                yield inline_prompt(self.context, text_of(value))

    def _prompt_file(self, spelt: str, at: Span) -> Text | Gap:
        found = self._find(spelt)
        if found is None:
            meant = normal(join(parent(self.path), spelt))
            if suffix(spelt) and not re.search(r"^[/~]|[{$<*:%#]", spelt) and not meant.startswith(".."):
                self.faults.append(Fault(at, meant, "No such file or directory"))
            return Gap(at, f"the prompt file `{spelt}` was not found", "prompt")
        try:
            return file_prompt(self.context, found)
        except Unreadable as error:
            self.faults.append(error.fault)
            return Gap(at, f"the prompt file `{spelt}` can't be read", "prompt")

    def _find(self, spelt: str) -> str | None:
        """The harness chooses what a path is relative to, so the nearest match counts."""
        spelt = spelt.replace("\\", "/")
        if spelt.startswith("/"):
            return None
        near = (normal(join(folder, spelt)) for folder in ancestors(self.path))
        found = next((path for path in near if not path.startswith("..") and self.context.files.is_file(path)), None)
        if found is None:
            ending = "/" + re.sub(r"^(?:\.\.?/)+", "", spelt)
            matches = self.context.paths.named(rf"{re.escape(ending)}\Z")
            found = max(matches, key=self._nearness, default=None)
        if found is not None:
            self.reads.add(found)
        return found

    def _nearness(self, path: str) -> int:
        return len(set(ancestors(path)) & set(ancestors(self.path)))

    def _listed(self, value: object, spec: AgentSpec) -> Iterator[Offer | Gap]:
        if isinstance(value, Mapping):
            yield Gap(span_of(value, self.at), "its tools are a mapping, whose keys may be groups or switches")
            return
        for item in items(value):
            if isinstance(item, str):
                text = text_of(item)
                for part in re.finditer(r"[^,\s](?:[^,]*[^,\s])?", item):
                    yield from self._named(text.slice(*part.span()), span_of(item, self.at), spec)
            elif not isinstance(item, Mapping):
                yield Gap(span_of(item, self.at), "this entry is not a tool's name or definition")
            elif is_definition(item):
                yield from read_tool(item, self.at)
            else:
                name = item.get("name")
                if isinstance(name, str):
                    yield from self._named(text_of(name), span_of(name, self.at), spec)
                is_plain = item.keys() <= {"name", "description", "type"} and item.get("type") in (None, "function")
                if not isinstance(name, str) or not is_plain:
                    yield Gap(span_of(item, self.at), "the harness decides which tools this entry stands for")

    def _named(self, text: Text, at: Span, spec: AgentSpec) -> Iterator[Offer | Gap]:
        name = text.flat
        if suffix(name) in PARSERS and (path := self._find(name)):
            yield from self._tool_file(path, at)
        elif re.fullmatch(_REFERENCE, name) and (found := self._referenced(name, at)):
            yield from found
        elif tool := self._definition(name, spec):
            yield Offer(tool)
        else:
            is_name = re.fullmatch(_TOOL_NAME, name)
            if is_name:
                place = text.spelling_at(0, len(name)) or at
                yield Offer(Tool(name, place, schema_is_complete=False, builtin=True))
            if not is_name or _may_be_group(name):
                yield Gap(at, f"`{name}` may be a toolkit, a class or a server rather than one tool's name")

    def _referenced(self, spelling: str, at: Span) -> list[Offer | Gap]:
        from toolint.readers.builder.references import tools_referenced

        module, found = tools_referenced(self.context.reading, self.path, spelling, at)
        self.reads.update(module)
        return found

    def _tool_file(self, path: str, at: Span) -> list[Offer | Gap]:
        try:
            found = tools_in_document(load_document(self.context.files, path), path)
        except Unreadable as error:
            self.faults.append(error.fault)
            found = None
        return found or [Gap(at, f"no tool definitions were found in `{path}`")]

    def _definition(self, name: str, spec: AgentSpec) -> Tool | None:
        shared = [item for around in spec.around for item in items(around.get("tools")) if is_definition(item)]
        beside = [read.tool for item in shared for read in read_tool(item, self.at) if isinstance(read, Offer)]
        namesakes = [tool for tool in (*beside, *self.tools) if tool.name == name]
        return max(namesakes, key=lambda tool: self._nearness(rough_span(tool.place).file), default=None)


def _may_be_group(name: str) -> bool:
    parts = key_name(name).split("_")
    if name[0].isupper() or "-" in name or not set(parts).isdisjoint(words("group_words")):
        return True
    return len(parts) == 1 and name not in words("lone_tools")


def _other_sources(spec: AgentSpec, at: Span, listed: Sequence[Tool]) -> Iterator[Gap]:
    """Keys of the agent, or of the mappings around it, that may give it further tools."""
    own = {**shapes.agent_section(spec.data), **spec.data}
    for data in (own, *spec.around):
        for key, value in data.items():
            name, is_own = key_name(key), data is own
            if not value or (not is_own and _holds(value, spec)):
                continue
            if name == "tools" and not is_own:
                adds_tools = not all(map(is_definition, items(value)))
            elif name in words("peer_keys"):
                adds_tools = is_own and not any(_reaches(tool, name) for tool in listed)
            else:
                is_source = not set(name.split("_")).isdisjoint(words("tool_source_words"))
                is_sibling = isinstance(value, Mapping) and "tools" in value and shapes.prompt_keys(value)
                adds_tools = is_source and not is_sibling and name not in words("harmless_keys")
                adds_tools = adds_tools or (is_own and name.startswith("handoff"))
            if adds_tools:
                yield Gap(span_of(key, at), f"`{key}` may give it tools that are not listed")


def _reaches(tool: Tool, peers: str) -> bool:
    """Whether it is the way to the agents under that key, as a tool with a `subagent_type` is for `subagents`."""
    wanted = peers.replace("_", "").removesuffix("s")
    properties = field(tool.schema, "properties")
    taken = [key_name(each).replace("_", "") for each in properties] if isinstance(properties, Mapping) else []
    return tool.is_own and wanted.endswith("agent") and any(each.startswith(wanted) for each in taken)


def _holds(value: object, spec: AgentSpec) -> bool:
    return any(item is data for item in items(value) for data in (spec.data, *spec.around))


def _names(value: Any) -> Iterator[str]:
    for item in value if isinstance(value, Mapping) else items(value):
        if name := exact(item) or exact(field(item, "name", "agent", "to", "target")):
            yield from (part.strip() for part in name.split(","))
