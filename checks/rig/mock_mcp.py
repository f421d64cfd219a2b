#!/usr/bin/env python3
"""An MCP server on stdio whose one tool, `ship`, asks the person a question (elicitation).

usage: mock_mcp.py LOG_FILE

The tool's argument `kind` picks one of QUESTIONS. Each answer is appended to LOG_FILE as a line of JSON.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def form(message: str, required: list[str], **fields: Json) -> Json:
    return {"message": message,
            "requestedSchema": {"type": "object", "properties": fields, "required": required}}


NOTE = {"type": "string", "title": "Note", "description": "Printed on the label"}
INSURED = {"type": "boolean", "title": "Insured"}
CARRIER = {"type": "string", "title": "Carrier", "enum": ["Post", "Courier", "Freight"]}
QUESTIONS = {
    "plain": form("Ship order 77 to the customer?", []),
    "text": form("What should the label of order 77 say?", ["note"], note=NOTE),
    "boolean": form("Insure order 77?", ["insured"], insured=INSURED),
    "enum": form("Who should carry order 77?", ["carrier"], carrier=CARRIER),
    "form": form("How should order 77 be shipped?", ["carrier"],
                 carrier=CARRIER, insured={**INSURED, "default": False}, note=NOTE),
    "link": {"mode": "url", "message": "Pay the postage for order 77.",
             "url": "https://depot.example/pay/77", "elicitationId": "postage-77"},
}
TOOL = {"name": "ship", "description": "Ship an order",
        "inputSchema": {"type": "object", "properties": {"kind": {"type": "string"}}}}


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for message in map(json.loads, sys.stdin):
        method, number = message.get("method"), message.get("id")
        if method == "initialize":
            send(id=number, result={"protocolVersion": message["params"]["protocolVersion"],
                                    "capabilities": {"tools": {}},
                                    "serverInfo": {"name": "depot", "version": "1"}})
        elif method == "tools/list":
            send(id=number, result={"tools": [TOOL]})
        elif method == "tools/call":
            # The question's id holds the id of the call that waits for the answer.
            send(id=json.dumps(number), method="elicitation/create",
                 params=QUESTIONS[message["params"]["arguments"]["kind"]])
        elif method is None:
            with open(sys.argv[1], "a") as log:
                log.write(json.dumps(message.get("result", message)) + "\n")
            send(id=json.loads(number), result={"content": [{"type": "text", "text": "noted"}]})
        elif number is not None:
            send(id=number, error={"code": -32601, "message": "no such method"})


if __name__ == "__main__":
    main()
