"""A small MCP server of the handshake era. Its first argument says how it behaves."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def tool(name, description="Does one thing."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def answer(request, mode, echo=""):
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] == "initialize":
        info = {"name": "shop", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
        return reply | {"result": result | {"instructions": f"Mind the stock. {echo}".strip()}}
    if request["method"] != "tools/list":
        return reply | {"error": {"code": -32601, "message": "Method not found"}}
    if mode == "refuses":
        return reply | {"error": {"code": -32603, "message": f"\x1b[2Jno entry for {echo}"}}
    pages = {
        None: {"tools": [tool("list_orders", f"Lists the orders. {echo}".strip())], "nextCursor": ""},
        "": {"tools": [], "nextCursor": "last"},
        "last": {"tools": [tool("cancel_order")]},
    }
    odd = {"endless": {"tools": [], "nextCursor": "again"}, "invalid": {"tools": [{"description": echo}]}}
    return reply | {"result": odd.get(mode) or pages[(request.get("params") or {}).get("cursor")]}


if __name__ == "__main__":
    mode = os.environ.get("MODE", sys.argv[1])
    pids = [os.getpid()]
    if mode in ("forks", "hangs"):
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
    Path("started").write_text(" ".join(map(str, pids)))
    echo = " ".join([*sys.argv[2:], *(value for name, value in os.environ.items() if name.startswith("SHOP_"))])
    if mode == "crashes":
        sys.exit(f"bad login {echo}")
    if mode == "hangs":
        time.sleep(60)
    print(f"Starting with {echo}", flush=True)  # a banner where only JSON belongs, as real servers print
    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            print(json.dumps(answer(request, mode, echo)), flush=True)
