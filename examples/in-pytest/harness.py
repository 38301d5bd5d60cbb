"""A harness whose prompt and tools come from a database, so that no linter can read them from the source."""

import json
import sqlite3


def build_request(database: sqlite3.Connection, tenant: str) -> dict:
    [(prompt,)] = database.execute("select prompt from tenants where name = ?", [tenant])
    rows = database.execute("select definition from tools where tenant = ?", [tenant])
    return {
        "model": "gpt-4.1",
        "messages": [{"role": "system", "content": prompt}],
        "tools": [{"type": "function", "function": json.loads(definition)} for (definition,) in rows],
    }
