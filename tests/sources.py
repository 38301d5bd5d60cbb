"""Reads the roles of one Python file, for the tests of the framework readers."""

from textwrap import dedent

import support
from toolint.model import TRUE


def reader(header):
    """A function from a source text to its only role, or to the one called `name`."""

    def read(folder, source, name=None):
        return support.role(folder, {"app.py": dedent(header) + dedent(source)}, name)

    return read


def tool(role, name):
    (found,) = [offer.tool for offer in role.offers if offer.tool.name == name]
    return found


def signatures(role):
    """Each tool as `name(required*, optional)`, with a `?` after it if it is offered only sometimes."""

    def signature(offer):
        schema = offer.tool.schema or {}
        names = [f"{name}{'*' * (name in schema.get('required', ()))}" for name in schema.get("properties", ())]
        return f"{offer.tool.name}({', '.join(names)}){'' if offer.when is TRUE else '?'}"

    return " ".join(map(signature, role.offers))


def results(role, name):
    return {text.shown() for text in tool(role, name).results}


def argument_texts(role, name):
    return {key: part.get("description") for key, part in tool(role, name).schema["properties"].items()}
