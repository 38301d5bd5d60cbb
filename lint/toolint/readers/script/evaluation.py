"""Evaluates the code around a scope's roles in TypeScript and JavaScript, and has each reader take its Roles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from toolint.model import Fault, Gap, Role, Scope, Tool
from toolint.project.files import Unreadable
from toolint.project.scripts import is_script
from toolint.readers.context import Context
from toolint.readers.frameworks.evaluation import told_apart

if TYPE_CHECKING:
    from toolint.readers.builder.heap_reading import HeapReading


def read_scripts(context: Context) -> Scope:
    if not context.script_signs:
        return Scope(context.folder, faults=tuple(_unreadable(context, ())))

    from toolint.evaluate.script.driver.starts import Driver
    from toolint.readers.script.lacking import lacking_in
    from toolint.readers.script.sinks import find_sinks

    reading = context.script_reading
    it, readers = reading.it, {listing: listing.load() for listing in context.script_signs}
    driver = Driver(it, partial(lacking_in, it))
    driver.run(find_sinks(context, driver, readers), context.progress)
    roles: list[Role] = []
    for listing, reader in readers.items():
        with context.guard.contained(f"what the `{listing.module}` reader reads"):
            roles += reader.read(reading)  # keeps those that came before a crash
    roles = told_apart([role for role in roles if _is_its_own(context, role)], by_conditions=False)
    tools = dict.fromkeys(
        [
            *(offer.tool for role in roles for offer in role.offers),
            *_filtered_out(reading, roles),
            *reading.defined_tools(),
        ]
    )
    faults = _unreadable(context, [path for paths in context.script_signs.values() for path in paths])
    servers = tuple(reading.mcp_servers.values())
    return Scope(
        context.folder, tuple(roles), tuple(tools), tuple(it.gaps), (*faults, *reading.faults), mcp_servers=servers
    )


def _filtered_out(reading: HeapReading, roles: Sequence[Role]) -> list[Tool]:
    offered = {name for role in roles for offer in role.offers for name in (offer.tool.name, *offer.tool.aliases)}
    return [tool for tool in reading.converted_tools if tool.name not in offered]


def _is_its_own(context: Context, role: Role) -> bool:
    """Importing from another package may run that one's own agents."""
    return any(span.file in context.paths for span in role.route)


def _unreadable(context: Context, signed: Sequence[str]) -> Iterator[Fault]:
    """Of the files that show a library, and of those that the user named."""
    for path in dict.fromkeys([*signed, *filter(is_script, context.named_files)]):
        from toolint.index.script.lookups import Generated

        try:
            if span := context.script_index.script(path).first_broken_lines():
                context.left_out.append(Gap(span, "these lines do not parse, so what they define was left out", "file"))
        except Generated as error:
            if path in context.named_files:
                context.leave_out(error.fault)
        except Unreadable as error:
            yield error.fault
