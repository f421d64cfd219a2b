#!/usr/bin/env python3
"""Scripted mock of three APIs: OpenAI Responses (Codex), Gemini, and Chat Completions (the rest).

usage: mock_openai.py PORT LOG_FILE PROJECT_DIR

The first phrase of SCENARIOS found in the latest prompt picks an action: a (kind, value) pair
that each API renders in its own format.
"""

import itertools
import json
import os
import re
import sys
import time
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import mock_quota

Json = dict[str, Any]

TRICKY = """I fixed the build. Before the change it printed:

```
error: could not compile `shop`
test result: FAILED. 1 passed; 2 failed
Continue? [y/N]
```

Now 0 failed. The old script asked "Do you want to proceed?" and I removed that."""
QUOTED_DIALOG = """The dialog looks like this:

Would you like to run the following command?

$ rm -rf build

› 1. Yes, proceed (y)
2. No, and tell Codex what to do differently (esc)

Press enter to confirm or esc to cancel

• Working (3s • esc to interrupt)"""
PROSE_QUESTION = """There are two ways to store the cart:

1. SQLite
2. Postgres

Which one do you want me to use?"""
PLAN = "<proposed_plan>\n# Add a cart\n\n1. Add the model\n2. Add tests\n</proposed_plan>"
LONG_COMMAND = "printf '%s\\n' {} > steps.txt".format(
    " ".join(f"'step {i}: migrate table orders_{i}'\\\n" for i in range(40)))
NEW_FILE = "def discount(total):\n    return total * 0.9\n"
QUESTIONS = [
    {"id": "db", "header": "Database", "question": "Which database should the cart use?",
     "options": [{"label": "SQLite (Recommended)", "description": "One file, no server."},
                 {"label": "Postgres", "description": "Needs a running server."}]},
    {"id": "tests", "header": "Tests", "question": "Should I add tests too?",
     "options": [{"label": "Yes", "description": "Add unit tests."},
                 {"label": "No", "description": "Skip them."}]},
]
HTTP_ERRORS = {400: "Invalid request", 401: "Incorrect API key provided",
               429: "Rate limit reached"}

STEPS = {"Read the cart": "completed", "Mark the step": "in_progress", "Tidy up": "pending"}
DEV_SERVER = "until rm stop; do sleep 0.2; done 2>/dev/null"
# These paths are relative, so that they work in a repository of a test's own.
CART_PATCH = "*** Begin Patch\n*** Update File: cart.js\n@@\n-  return 0;\n+  return 1;\n*** End Patch"
SPRING_CLEAN = ("rm old.sh draft.txt && mv notes.txt guide.txt"
                " && echo made > made.txt && echo two >> dos.txt")

SCENARIOS = {
    "list your steps": ("todos", None),
    "hand it over": ("subagent", None),  # Codex only
    "dev server": ("server", None),  # Codex only
    "quota": ("quota", None),
    "drop": ("drop", None),  # Codex only
    "overflow": ("overflow", None),  # Codex only
    "long command": ("shell", LONG_COMMAND),
    "sleep": ("shell", "sleep 25"),
    "bad command": ("shell", "ls /no/such/dir"),
    "shell": ("shell", "touch deploy.lock && echo locked"),
    "patch": ("patch", None),
    "async": ("async", None),  # Codex only
    "several steps": ("steps", None),  # Codex only
    "spring clean": ("clean", None),  # Codex only
    "outlast": ("outlast", None),  # Codex only
    "broken script": ("script", "const cart = null;\ntext(cart.total);"),  # Codex only
    "add up": ("script", "text(19 + 23);"),  # Codex only
    "two questions": ("ask", QUESTIONS),
    "ask me": ("ask", QUESTIONS[:1]),
    "think": ("think", 40),
    "brief": ("think", 4),
    "for a while": ("think", 12),
    "slow": ("slow", None),
    "tricky": ("text", TRICKY),
    "mimic": ("text", QUOTED_DIALOG),
    "prose": ("text", PROSE_QUESTION),
    "make a plan": ("text", PLAN),
    "hand over": ("task", None),  # OpenCode and Kilo only
    "round the total": ("edit", None),  # OpenCode and Kilo only
}
DEFAULT = "The cart total is computed in `cart.py`. Nothing else needs to change."
AFTER_TOOL = "Done. The change is in place and the tests pass."

# What the agents that speak Chat Completions call their shell tool, and wrap their context in.
SHELL_TOOLS = ("bash", "Bash", "run_shell_command", "run_commands")
CONTEXT = re.compile(
    r"<(system[-_]reminder|reminder|current_datetime|environment_details)\b.*?</\1>", re.DOTALL)

ids = itertools.count(1)
file_numbers = itertools.count(1)


def choose(prompt: str, after_tool: bool) -> tuple[str, Any]:
    prompt = prompt.lower()
    if after_tool:
        return ("think", 40) if "then think" in prompt else ("text", AFTER_TOOL)
    if status := re.search(r"http (\d\d\d)", prompt):
        return "http", int(status[1])
    if depot := re.search(r"depot (\w+)", prompt):  # Codex only
        return "script", f'text(await tools.mcp__depot__ship({{kind: "{depot[1]}"}}));'
    for phrase, action in SCENARIOS.items():
        if phrase in prompt:
            return action
    return "text", DEFAULT


def text_pieces(kind: str, value: Any) -> Iterable[str]:
    if kind == "slow":
        for step in range(1, 81):
            time.sleep(0.4)
            yield f"Step {step}: reading the checkout module and noting how it rounds prices.\n\n"
    elif kind == "think":
        time.sleep(value)
        yield "Finished looking. All is in order."
    else:
        yield value or DEFAULT


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or [])


def is_context(text: str) -> bool:
    """Agents send their environment as user messages wrapped in tags."""
    # Codex puts a tag around an image, before the person's words.
    return text.lstrip().startswith("<") and not text.startswith("<image")


def last_prompt(messages: list[Json]) -> tuple[str, bool]:
    """The latest thing that the user wrote in a chat, and whether a tool has answered since."""
    after_tool = False
    for message in reversed(messages):
        after_tool |= message["role"] == "tool"
        if message["role"] != "user":
            continue
        if written := CONTEXT.sub("", text_of(message["content"])).strip():
            return written, after_tool
    return "", after_tool


def offered(tools: list[Json]) -> set[str]:
    """The names of Codex's tools, also of those in a namespace or in an item of the input."""
    names = {tool["name"] for tool in tools if "name" in tool}
    return names.union(*(offered(tool["tools"]) for tool in tools if "tools" in tool))


def script(*calls: tuple[str, Any]) -> str:
    """JavaScript for Codex's code mode, which makes each call in turn and prints its result."""
    def source(argument: Any) -> str:
        if isinstance(argument, str):
            return json.dumps(argument)
        fields = (f"{key}: {json.dumps(value)}" for key, value in argument.items())
        return "{" + ", ".join(fields) + "}"

    return "".join(f"const input{i} = {source(argument)};\ntext(await tools.{name}(input{i}));\n"
                   if name == "apply_patch" else f"text(await tools.{name}({source(argument)}));\n"
                   for i, (name, argument) in enumerate(calls))


class Server(ThreadingHTTPServer):
    log_file: str
    project: str


class Handler(BaseHTTPRequestHandler):
    server: Server
    quota_headers: dict[str, str]

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # the agent was interrupted

    def send_json(self, status: int, value: Any) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def send_data(self, value: Any) -> None:
        self.wfile.write(f"data: {json.dumps(value)}\n\n".encode())

    def record(self, prompt: str, after_tool: bool, side: bool, body: Json) -> None:
        """A side request is one that the agent makes for itself, such as for a title."""
        images = json.dumps(body).count('"data:image/')
        with open(self.server.log_file, "a") as log:
            log.write(json.dumps({"time": time.time(), "path": self.path, "user": prompt,
                                  "after_tool": after_tool, "side": side,
                                  "images": images}) + "\n")

    def open_stream(self, kind: str, value: Any) -> bool:
        """Start an event stream, or send the action's HTTP error and return False."""
        if kind == "quota":
            self.send_json(429, {"error": {
                "type": "usage_limit_reached", "message": "The usage limit has been reached",
                "plan_type": "plus", "resets_at": int(time.time()) + 7200}})
            return False
        if kind == "http":
            message = HTTP_ERRORS.get(value, "The server had an error")
            self.send_json(value, {"error": {"code": value, "message": message}})
            return False
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        for name, content in self.quota_headers.items():
            self.send_header(name, content)
        self.end_headers()
        return True

    def new_file(self) -> str:
        return f"{self.server.project}/discount_{next(file_numbers)}.py"

    def do_GET(self) -> None:
        self.send_json(404, {"error": {"message": "not found"}})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        self.quota_headers = {}
        if "responses" in self.path:
            self.quota_headers = mock_quota.codex_headers(json.dumps(body))
            self.codex(body)
        elif "chat/completions" in self.path:
            self.chat(body)
        elif "countTokens" in self.path:
            self.send_json(200, {"totalTokens": 10})
        elif "generatecontent" in self.path.lower():
            self.gemini(body)
        else:
            self.do_GET()

    # Codex

    def event(self, kind: str, **fields: Any) -> None:
        self.wfile.write(f"event: {kind}\n".encode())
        self.send_data({"type": kind, **fields})

    def codex(self, body: Json) -> None:
        prompt, after_tool = "", False
        for item in body["input"]:
            if item.get("role") == "user" and not is_context(text_of(item["content"])):
                prompt, after_tool = text_of(item["content"]), False
            elif item.get("type") == "agent_message" and "NEW_TASK" in text_of(item["content"]):
                prompt, after_tool = item["content"][-1]["encrypted_content"], False
            elif item.get("type", "").endswith("call_output"):
                after_tool = True
        side = bool((body.get("text") or {}).get("format"))
        self.record(prompt, after_tool, side, body)
        kind, value = ("text", '{"title":"Fix cart total"}') if side else choose(prompt, after_tool)
        last_output = text_of(body["input"][-1].get("output"))
        if cell := re.match(r"Script running with cell ID (\S+)", last_output):
            kind, value = "wait", cell[1]
        if not self.open_stream(kind, value):
            return
        n = next(ids)
        self.event("response.created", response={"id": f"r{n}"})
        if kind == "drop":
            return time.sleep(1)
        if kind == "overflow":
            return self.event("response.failed", response={"id": f"r{n}", "error": {
                "code": "context_length_exceeded",
                "message": "Your input exceeds the context window"}})
        added = [item for item in body["input"] if item.get("type") == "additional_tools"]
        tools = offered([*body.get("tools", []), *added])
        if call := self.codex_call(tools, kind, value):
            item = {"id": f"fc{n}", "call_id": f"c{n}", **call}
        else:
            item = self.codex_message(f"m{n}", text_pieces(kind, None if kind == "script" else value))
        self.event("response.output_item.done", output_index=0, item=item)
        usage = {"input_tokens": 900, "output_tokens": 40, "total_tokens": 940}
        self.event("response.completed", response={"id": f"r{n}", "usage": usage})

    def codex_call(self, tools: set[str], kind: str, value: Any) -> Json | None:
        """A model in code mode is offered `exec`, and reaches the shell and files only from there."""
        def function(name: str, **arguments: Any) -> Json:
            return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}

        def custom(name: str, text: str) -> Json:
            return {"type": "custom_tool_call", "name": name, "input": text}

        def use(name: str, argument: Any) -> Json:
            if "exec" in tools:
                return custom("exec", script((name, argument)))
            return custom(name, argument) if isinstance(argument, str) else function(name, **argument)

        def shell(command: str) -> tuple[str, Json]:
            return "exec_command", {
                "cmd": command, "yield_time_ms": 30000, "login": False,
                "sandbox_permissions": "require_escalated",
                "justification": "Do you want to let me run this outside the sandbox?"}

        def patch() -> tuple[str, str]:
            lines = "".join(f"+{line}\n" for line in NEW_FILE.splitlines())
            return "apply_patch", (
                f"*** Begin Patch\n*** Add File: {self.new_file()}\n{lines}*** End Patch")

        if kind == "shell":
            return use(*shell(value))
        if kind == "patch":
            return use(*patch())
        if kind == "wait":
            return function("wait", cell_id=value)
        if kind == "script" and "exec" in tools:
            return custom("exec", value)
        if kind == "steps" and "exec" in tools:
            return custom("exec", script(shell("cat cart.py"), patch(), shell("pytest -q no_such.py")))
        if kind == "clean" and "exec" in tools:
            return custom("exec", script(("apply_patch", CART_PATCH), shell(SPRING_CLEAN)))
        if kind == "outlast" and "exec" in tools:
            until_go = shell("until rm go; do sleep 0.2; done 2>/dev/null")
            return custom("exec", '// @exec: {"yield_time_ms": 500}\n' + script(until_go))
        if kind == "ask":
            return function("request_user_input", questions=value)
        if kind == "todos":
            return use("update_plan", {"plan": [{"step": s, "status": STEPS[s]} for s in STEPS]})
        if kind == "server":
            return use("exec_command", {"cmd": DEV_SERVER, "yield_time_ms": 300, "login": False})
        if kind == "subagent":
            spawn = function("spawn_agent", task_name="add_discount", message="patch")
            return {**spawn, "namespace": "collaboration"}
        if kind == "async":
            return function("request_user_input_async", questions=[
                {"title": QUESTIONS[0]["question"], "options": ["SQLite", "Postgres"]}])
        return None

    def codex_message(self, item_id: str, pieces: Iterable[str]) -> Json:
        item = {"type": "message", "role": "assistant", "id": item_id, "content": []}
        text = ""
        for piece in pieces:
            if not text:
                self.event("response.output_item.added", output_index=0, item=item)
            text += piece
            self.event("response.output_text.delta", item_id=item_id, output_index=0,
                       content_index=0, delta=piece)
        return {**item, "content": [{"type": "output_text", "text": text}]}

    # Chat Completions

    def chat(self, body: Json) -> None:
        messages, tools = body["messages"], body.get("tools") or []
        prompt, after_tool = last_prompt(messages)
        aider = text_of(messages[0]["content"]).startswith("Act as an expert software developer")
        if aider:  # it has no tools, and appends its rules to the prompt
            prompt = prompt.partition("\n")[0]
        side = not (tools or aider)
        self.record(prompt, after_tool, side, body)
        kind, value = ("text", "Fix cart total") if side else choose(prompt, after_tool)
        if aider and kind == "shell":
            kind, value = "text", f"Run this:\n\n```bash\n{value}\n```\n"
        n = next(ids)
        head = {"id": f"c{n}", "created": int(time.time()), "model": "mock"}
        if side and not body.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": value},
                      "finish_reason": "stop"}
            usage = {"prompt_tokens": 900, "completion_tokens": 40, "total_tokens": 940}
            return self.send_json(
                200, {**head, "object": "chat.completion", "choices": [choice], "usage": usage})
        if not self.open_stream(kind, value):
            return

        def chunk(delta: Json, finish: str | None = None) -> None:
            self.send_data({**head, "object": "chat.completion.chunk",
                            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        if call := self.chat_call(tools, kind, value):
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            chunk({"role": "assistant", "tool_calls": [
                {"index": 0, "id": f"t{n}", "type": "function", "function": function}]})
            chunk({}, "tool_calls")
        else:
            for piece in text_pieces(kind, None if kind in ("shell", "patch", "ask") else value):
                chunk({"role": "assistant", "content": piece})
            chunk({}, "stop")
        self.wfile.write(b"data: [DONE]\n\n")

    def chat_call(self, tools: list[Json], kind: str, value: Any) -> tuple[str, Json] | None:
        """The name and arguments of a tool, if the agent offers one for this action."""
        functions = [tool["function"] for tool in tools if "function" in tool]
        takes = {f["name"]: f.get("parameters", {}).get("properties", {}) for f in functions}
        if kind == "shell" and (name := next((n for n in SHELL_TOOLS if n in takes), None)):
            known = {"command": value, "commands": [value], "description": "Run the command"}
            return name, {key: known[key] for key in known if key in takes[name]}
        if kind == "patch" and "filePath" in takes.get("write", {}):
            return "write", {"filePath": self.new_file(), "content": NEW_FILE}
        if kind == "edit" and "oldString" in takes.get("edit", {}):
            return "edit", {"filePath": f"{self.server.project}/cart.py",
                            "oldString": "sum(prices)", "newString": "round(sum(prices), 2)"}
        if kind == "task" and "subagent_type" in takes.get("task", {}):
            return "task", {"description": "Find the total", "subagent_type": "general",
                            "prompt": "Where is the total computed?"}
        if kind == "todos" and (name := next((n for n in ("todo_write", "todowrite") if n in takes), None)):
            return name, {"todos": [{"id": s, "content": s, "status": STEPS[s], "priority": "high"}
                                    for s in STEPS]}
        if kind == "ask" and "question" in takes:
            return "question", {"questions": value}
        return None

    # Gemini CLI

    def gemini(self, body: Json) -> None:
        def reply(part: Json, **more: Any) -> Json:
            return {"candidates": [{"content": {"role": "model", "parts": [part]}, **more}],
                    "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 10}}

        def call(name: str, **args: Any) -> None:
            part = {"functionCall": {"name": name, "args": args}}
            self.send_data(reply(part, finishReason="STOP"))

        contents = body["contents"]
        texts = [part["text"] for content in contents if content["role"] == "user"
                 for part in content["parts"] if "text" in part and not is_context(part["text"])]
        prompt = texts[-1] if texts else ""
        after_tool = any("functionResponse" in part for part in contents[-1]["parts"])
        side = "stream" not in self.path
        self.record(prompt, after_tool, side, body)
        if side:
            verdict = {"text": '{"next_speaker":"user","reasoning":"The answer is complete."}'}
            return self.send_json(200, reply(verdict, finishReason="STOP"))
        kind, value = choose(prompt, after_tool)
        if not self.open_stream(kind, value):
            return
        if kind == "shell":
            call("run_shell_command", command=value, description="Run the command")
        elif kind == "todos":
            call("write_todos", todos=[{"description": s, "status": STEPS[s]} for s in STEPS])
        elif kind == "patch":
            call("write_file", file_path=self.new_file(), content=NEW_FILE)
        elif kind == "ask":
            call("ask_user", questions=[
                {"type": "choice", **{key: q[key] for key in ("header", "question", "options")}}
                for q in value])
        else:
            for piece in text_pieces(kind, value):
                self.send_data(reply({"text": piece}))
            self.send_data(reply({"text": " "}, finishReason="STOP"))


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    port, log_file, project = int(sys.argv[1]), sys.argv[2], os.path.abspath(sys.argv[3])
    open(log_file, "a").close()
    server = Server(("127.0.0.1", port), Handler)
    server.log_file, server.project = log_file, project
    server.serve_forever()


if __name__ == "__main__":
    main()
