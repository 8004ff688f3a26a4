"""A Python agent's memory, through the JSON API. It needs only the standard library.

    masread mcp --store ~/memory --http
    python3 examples/agent.py ~/memory/server-token [PORT]
"""
import json
import sys
from http.client import HTTPConnection
from pathlib import Path

TOKEN = Path(sys.argv[1]).read_text().strip()
PORT = int(sys.argv[2]) if len(sys.argv) > 2 else 8788


def call(name, **arguments):
    server = HTTPConnection("127.0.0.1", PORT)
    server.request("POST", f"/api/{name}?writer=python-agent", json.dumps(arguments), {"Authorization": f"Bearer {TOKEN}"})
    result = json.load(server.getresponse())
    if "error" in result:
        raise RuntimeError("{code}: {message}".format(**result["error"]))
    return result


call("remember", text="The gate code is 9027.", subject="North gate")
result = call("ask", question="What is the gate code?")
if "unread" in result:  # The model is late, or is still being fetched.
    print(result["reason"], [note["text"] for note in result["notes"]])
else:
    print(result["answer"], [source["writer"] for source in result["sources"]])
