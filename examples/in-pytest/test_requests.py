import json
import sqlite3

import pytest
from harness import build_request

import toolint


@pytest.fixture
def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript("create table tenants (name, prompt); create table tools (tenant, definition)")
    connection.execute("insert into tenants values ('bakery', 'Call `find_orders` before you answer.')")
    definition = {"name": "find_orders", "description": "List the orders of the customer who is signed in."}
    connection.execute("insert into tools values ('bakery', ?)", [json.dumps(definition)])
    yield connection
    connection.close()


def test_the_request_agrees_with_itself(database):
    result = toolint.check_request(build_request(database, "bakery"))
    assert result, str(result)


def test_a_renamed_tool_would_be_caught(database):
    database.execute("update tools set definition = replace(definition, 'find_orders', 'list_orders')")
    result = toolint.check_request(build_request(database, "bakery"))
    assert [(finding.rule, finding.tool) for finding in result.findings] == [("unknown-tool", "find_orders")]
