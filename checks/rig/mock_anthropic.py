#!/usr/bin/env python3
"""Scripted mock of the Anthropic Messages API, for Claude Code.

usage: mock_anthropic.py PORT LOG_FILE PROJECT_DIR

The first phrase of scenarios() found in the latest prompt picks the scenario. A scenario is a
list of steps: step N answers the Nth request after that prompt. A step is a list of content
blocks, or an HttpError.
"""

import json
import os
import re
import sys
import time
import uuid
from collections import namedtuple
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import mock_quota

Json = dict[str, Any]

HttpError = namedtuple("HttpError", "status type message headers", defaults=[None])
Step = list[Json] | HttpError
DROP = {"type": "drop"}  # close the connection in mid-answer
PLAN_FILE = "@PLAN@"  # replaced by the plan file that the request names


def text(content: str, word_delay: float = 0) -> Json:
    return {"type": "text", "text": content, "delay": word_delay}


def thinking(content: str, word_delay: float) -> Json:
    return {"type": "thinking", "text": content, "delay": word_delay}


def wait(seconds: float) -> Json:
    return {"type": "wait", "seconds": seconds}


def tool(name: str, /, **arguments: Any) -> Json:
    return {"type": "tool_use", "name": name, "input": arguments}


def bash(command: str, description: str, **more: Any) -> Json:
    return tool("Bash", command=command, description=description, **more)


def agent(prompt: str, description: str = "Survey the code", **more: Any) -> Json:
    return tool("Agent", description=description, prompt=prompt,
                subagent_type="general-purpose", **more)


def teammate(name: str, prompt: str) -> Json:
    return agent(prompt, f"{name} teammate", name=name)


def question(header: str, wording: str, options: list[tuple[str, ...]], multi: bool = False) -> Json:
    keys = ("label", "description", "preview")
    return {"question": wording, "header": header, "multiSelect": multi,
            "options": [dict(zip(keys, option)) for option in options]}


def ask(*questions: Json) -> Json:
    return tool("AskUserQuestion", questions=questions)


def out_of_usage(window: str, seconds: int) -> HttpError:
    """A subscriber's limit for `window` is reached, and resets about `seconds` after the mock started."""
    headers = {"status": "rejected", "reset": str((int(time.time()) + seconds) // 60 * 60),
               "representative-claim": window, "overage-status": "rejected",
               "overage-disabled-reason": "org_level_disabled"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()}
    return HttpError(429, "rate_limit_error", "limit", {**headers, "x-should-retry": "false"})


DATABASE = question("Database", "Which database should the shop use?", [
    ("PostgreSQL", "Relational, good default"),
    ("SQLite", "Single file, no server"),
    ("MongoDB", "Document store")])
FEATURES = question("Features", "Which features should be enabled?", [
    ("Search", "Full-text search"),
    ("Reviews", "Customer reviews"),
    ("Wishlist", "Saved items")], multi=True)
LAYOUT = question("Layout", "Which layout do you prefer?", [
    ("Grid", "Cards in a grid", "[a] [b]\n[c] [d]"),
    ("List", "One per row", "- a\n- b")])
SENTENCE = "cart module sums each line item and then applies the discount."
LONG = "".join(f"Step {i}: the {SENTENCE}\n\n" for i in range(1, 41))
PLAN = "# Checkout plan\n\n1. Add a checkout page\n2. Validate the cart\n3. Write tests\n"
TRICKY = """The build log said:

error: linker failed
FAILED tests/cart.test.js
API Error: 500 was in the old log

The installer asked "Do you want to proceed? (y/n)" and I fixed it. All done."""
QUOTED_DIALOG = """The dialog looks like this:

```
Do you want to proceed?
❯ 1. Yes
  2. No

Esc to cancel · Tab to amend
✻ Thinking… (3s · esc to interrupt)
```"""
PROSE_QUESTION = """There are two ways:

1. Round each line
2. Round the total

Which one would you like me to use?"""
SPRING_CLEAN = ("rm old.sh draft.txt && mv notes.txt guide.txt"
                " && echo made > made.txt && echo two >> dos.txt")
ALL_SET = [text("All set. The change is in place.")]  # follows the last step of any scenario


def scenarios(project: str, port: int) -> dict[str, list[Step]]:
    cart = f"{project}/cart.js"
    return {
        # Answers
        "say hello": [[text("Hello! The shop project looks fine.")]],
        "stream slowly": [[text(LONG, 0.06)]],
        "stream one paragraph": [[text(f"The {SENTENCE} " * 25, 0.08)]],
        "long answer": [[text(LONG)]],
        "think hard": [[thinking("Let me consider the cart totals carefully. " * 40, 0.1),
                        text("I have thought it through.")]],
        "take your time": [[wait(25), text("That took a while.")]],
        "pause briefly": [[wait(3), text("Ready.")]],
        "for a while": [[wait(12), text("Finished looking. All is in order.")]],
        "tricky words": [[text(TRICKY)]],
        "quote a dialog": [[text(QUOTED_DIALOG)]],
        "end with a question": [[text(PROSE_QUESTION)]],
        # Commands
        "make a folder": [[
            text("I'll create the folder."),
            bash("mkdir -p build && touch build/out.txt", "Create the build folder")]],
        "two commands": [[bash("touch one.txt", "Create one"),
                          bash("touch two.txt", "Create two")]],
        "end late": [[bash("touch late.txt", "Create a late file. " * 8), wait(2)]],
        "later make": [[wait(4), bash("touch later.txt", "Create a file")]],
        "long command": [[
            bash("\n".join(f"touch file_{i}.txt" for i in range(40)), "Create forty files")]],
        "run the tests": [
            [text("Running the tests."), bash("sh ./test.sh", "Run the test suite")],
            [wait(6), text("All 12 tests pass.")]],
        "run a bad command": [
            [bash(f"ls {project}/missing", "List a missing folder")],
            [wait(15), text("That folder does not exist.")]],
        "background job": [
            [bash("sleep 20", "Wait in the background", run_in_background=True)],
            [text("Started it in the background.")]],
        # Other tools
        "edit the cart": [
            [tool("Read", file_path=cart)],
            [tool("Edit", file_path=cart, old_string="return 0;",
                  new_string="return items.reduce((a, b) => a + b.price, 0);")]],
        # Its paths are relative, so that it works in a repository of a test's own.
        "spring clean": [
            [tool("Read", file_path="cart.js")],
            [tool("Edit", file_path="cart.js", old_string="return 0;", new_string="return 1;")],
            [bash(SPRING_CLEAN, "Clear out old files")]],
        "write a readme": [[
            tool("Write", file_path=f"{project}/NOTES.md", content="# Shop\n\nA small shop.\n")]],
        "write a big file": [[
            tool("Write", file_path=f"{project}/big.txt",
                 content="".join(f"{i}. line\n" for i in range(1, 90)))]],
        "read outside": [[
            tool("Read", file_path=f"{os.path.dirname(project)}/outside/notes.txt")]],
        "fetch the docs": [[
            tool("WebFetch", url=f"http://127.0.0.1:{port}/docs", prompt="Summarise the page")]],
        "search the web": [[tool("WebSearch", query="shopping cart rounding")]],
        **{f"depot {kind}": [[tool("mcp__depot__ship", kind=kind)]]
           for kind in ("plain", "text", "boolean", "enum", "form", "link")},
        # Questions, plans, tasks
        "ask one": [[ask(DATABASE)]],
        "ask multi": [[ask(FEATURES)]],
        "ask several": [[ask(DATABASE, FEATURES)]],
        "ask preview": [[ask(LAYOUT)]],
        "enter planning": [[tool("EnterPlanMode")]],
        "make a plan": [[tool("Write", file_path=PLAN_FILE, content=PLAN)],
                        [tool("ExitPlanMode")]],
        "task list": [
            [tool("TaskCreate", subject="Add checkout", description="Checkout page",
                  activeForm="Adding checkout"),
             tool("TaskCreate", subject="Write tests", description="Tests")],
            [tool("TaskUpdate", taskId="1", status="in_progress")],
            [wait(8), text("Stopping here.")]],
        "three steps": [
            [tool("TaskCreate", subject=subject, description=subject)
             for subject in ("Read the cart", "Mark the step", "Tidy up")],
            [tool("TaskUpdate", taskId="1", status="completed"),
             tool("TaskUpdate", taskId="2", status="in_progress")],
            [bash("touch step.txt", "Leave a mark")]],
        "older list": [
            [tool("TodoWrite", todos=[
                {"content": subject, "activeForm": subject, "status": status} for subject, status in (
                    ("Read the cart", "completed"), ("Mark the step", "in_progress"),
                    ("Tidy up", "pending"))])],
            [bash("touch step.txt", "Leave a mark")]],
        "dev server": [
            [bash("sh -c 'until rm stop; do sleep 0.2; done' 2>/dev/null", "Start the dev server",
                  run_in_background=True)]],
        # Subagents and teams
        "delegate the payment": [[agent("do the payment", "Add payment", run_in_background=False)]],
        "do the payment": [
            [bash("touch paid.txt", "Mark it paid")],
            [tool("Write", file_path=f"{project}/pay.js", content="pay();\n")],
            [text("Payment is written.")]],
        "use a subagent": [[agent("pause briefly", run_in_background=False)]],
        "background agent": [[agent("take your time")],
                             [text("The agent is working in the background.")]],
        "spawn the team": [
            [tool("TaskCreate", subject="Review cart", description="Review cart.js"),
             teammate("reviewer", "take your time"),
             teammate("builder", "make a folder")],
            [text("Two teammates are working.")]],
        "third mate": [[teammate("tester", "ask one")], [text("A third teammate is working.")]],
        "nudge builder": [
            [tool("SendMessage", to="builder", summary="next job", message="write a readme")],
            [text("Sent.")]],
        "dismiss reviewer": [
            [tool("SendMessage", to="reviewer", summary="shutdown",
                  message={"type": "shutdown_request", "reason": "finished"})],
            [text("Sent.")]],
        # Failures
        "cut the stream": [[text("Starting the answer and then"), DROP]],
        "http 400": [HttpError(400, "invalid_request_error", "messages: something is wrong")],
        "http 401": [HttpError(401, "authentication_error", "invalid x-api-key")],
        "http 429": [HttpError(
            429, "rate_limit_error",
            "This request would exceed your rate limit of 50 requests per minute.")],
        "http 500": [HttpError(500, "api_error", "Internal server error")],
        "http 529": [HttpError(529, "overloaded_error", "Overloaded")],
        "slow 429": [HttpError(429, "rate_limit_error",
                               "This request would exceed your rate limit.",
                               {"retry-after": "20"})],
        "use up five hours": [out_of_usage("five_hour", 2 * 3600)],
        "use up the week": [out_of_usage("seven_day", 3 * 86400)],
        "no credit": [HttpError(400, "invalid_request_error",
                                "Your credit balance is too low to access the Anthropic API.")],
        "too long": [HttpError(400, "invalid_request_error",
                               "prompt is too long: 1250000 tokens > 1000000 maximum")],
    }


def user_texts(message: Json) -> list[str]:
    """What the user wrote in a message, without the reminders that Claude Code adds."""
    if message["role"] != "user":
        return []
    content = message["content"]
    if isinstance(content, str):
        content = [text(content)]
    return [block["text"] for block in content if block["type"] == "text"
            and not block["text"].lstrip().startswith("<system-reminder>")]


def latest_prompt(messages: list[Json]) -> tuple[str, int]:
    """Return the latest user text and the number of answers given since."""
    answers = 0
    for message in reversed(messages):
        answers += message["role"] == "assistant"
        texts = user_texts(message)
        written = [t for t in texts if not t.startswith(("[Request interrupted", "[Image: "))]
        if texts:
            return (written or texts)[-1], answers
    return "", answers


def side_answer(body: Json) -> list[Json] | None:
    """Answer a request that Claude Code makes for itself; None for a step of a turn."""
    recent = " ".join(t for message in body["messages"][-2:] for t in user_texts(message))
    if "detailed summary of the conversation" in recent:
        return [wait(8), text("<summary>Worked on the shop.</summary>")]
    if not body.get("tools"):
        wants_title = "title" in json.dumps([body.get("system"), body.get("output_config")])
        return [text('{"title": "Fix cart totals"}' if wants_title else "ok")]
    if "SUGGESTION MODE" in recent:
        return [text("run the linter")]
    return None


def turn_answer(known: dict[str, list[Step]], prompt: str, step: int) -> Step:
    shutdown = re.search(r'"requestId":\s*"(shutdown[^"]+)"', prompt)
    if shutdown and "shutdown_request" in prompt and step == 0:
        reply = {"type": "shutdown_response", "request_id": shutdown[1], "approve": True}
        return [tool("SendMessage", to="team-lead", summary="bye", message=reply)]
    if "<task-notification" not in prompt and "idle_notification" not in prompt:
        for phrase, steps in known.items():
            if phrase in prompt.lower():
                return steps[step] if step < len(steps) else ALL_SET
    return [text("Noted.")]


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


class Server(ThreadingHTTPServer):
    log_file: str
    project: str
    scenarios: dict[str, list[Step]]


class Handler(BaseHTTPRequestHandler):
    server: Server
    # Claude Code writes a call to its transcript only after the dialog's answer, if the dialog opens
    # before the message has ended. So everything up to a pause is sent at once.
    wbufsize = 1 << 20

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        # An agent that is interrupted hangs up.
        with suppress(ConnectionError), self.wfile:
            super().handle()

    def send_json(self, status: int, value: Any, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        for name, content in (headers or {}).items():
            self.send_header(name, content)
        self.end_headers()
        self.wfile.write(data)

    def event(self, kind: str, **fields: Any) -> None:
        data = json.dumps({"type": kind, **fields})
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def pause(self, seconds: float) -> None:
        if seconds:
            self.wfile.flush()
            time.sleep(seconds)

    def do_HEAD(self) -> None:
        self.send_response(200)
        self.end_headers()

    def do_GET(self) -> None:
        self.send_json(404, {})

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        if "count_tokens" in self.path:
            return self.send_json(200, {"input_tokens": 1000})
        if not self.path.startswith("/v1/messages"):
            return self.send_json(404, {})
        body = json.loads(request)
        prompt, step = latest_prompt(body["messages"])
        side = side_answer(body)
        images = sum(block["type"] == "image" for message in body["messages"]
                     if isinstance(message["content"], list) for block in message["content"])
        with open(self.server.log_file, "a") as log:
            log.write(json.dumps({"time": time.time(), "path": self.path, "user": prompt,
                                  "after_tool": step > 0, "side": bool(side),
                                  "images": images}) + "\n")
        answer = side or turn_answer(self.server.scenarios, prompt, step)
        if isinstance(answer, HttpError):
            error = {"type": "error", "error": {"type": answer.type, "message": answer.message}}
            return self.send_json(answer.status, error, answer.headers)
        message = {"id": new_id("msg"), "type": "message", "role": "assistant",
                   "model": body.get("model"), "content": [], "stop_reason": None,
                   "stop_sequence": None, "usage": {"input_tokens": 1200, "output_tokens": 1}}
        if body.get("stream"):
            self.stream(message, answer, request)
        elif DROP not in answer:
            content = [{"type": "text", "text": b["text"]} for b in answer if b["type"] == "text"]
            self.send_json(200, {**message, "stop_reason": "end_turn", "content": content})

    def stream(self, message: Json, blocks: list[Json], request: str) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        for name, content in mock_quota.anthropic_headers(request).items():
            self.send_header(name, content)
        self.end_headers()
        self.event("message_start", message=message)
        index, stop_reason = 0, "end_turn"
        for block in blocks:
            if block is DROP:
                return
            if block["type"] == "wait":
                self.pause(block["seconds"])
                continue
            if block["type"] == "tool_use":
                self.stream_tool_use(index, block, request)
                stop_reason = "tool_use"
            else:
                self.stream_words(index, block)
            self.event("content_block_stop", index=index)
            index += 1
        self.event("message_delta", delta={"stop_reason": stop_reason, "stop_sequence": None},
                   usage={"output_tokens": 80})
        self.event("message_stop")

    def stream_tool_use(self, index: int, block: Json, request: str) -> None:
        arguments = json.dumps(block["input"])
        if PLAN_FILE in arguments:
            named = re.findall(r"/[\w/.-]*/plans/[\w-]+\.md", request)
            plan_file = named[-1] if named else f"{self.server.project}/plan.md"
            arguments = arguments.replace(PLAN_FILE, plan_file)
        self.event("content_block_start", index=index,
                   content_block={**block, "id": new_id("toolu"), "input": {}})
        self.event("content_block_delta", index=index,
                   delta={"type": "input_json_delta", "partial_json": arguments})

    def stream_words(self, index: int, block: Json) -> None:
        kind = block["type"]
        self.event("content_block_start", index=index, content_block={"type": kind, kind: ""})
        for part in re.findall(r"\S+\s*", block["text"]) if block["delay"] else [block["text"]]:
            self.event("content_block_delta", index=index,
                       delta={"type": f"{kind}_delta", kind: part})
            self.pause(block["delay"])
        if kind == "thinking":
            self.event("content_block_delta", index=index,
                       delta={"type": "signature_delta", "signature": "mock"})


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    port, log_file, project = int(sys.argv[1]), sys.argv[2], os.path.abspath(sys.argv[3])
    open(log_file, "a").close()
    server = Server(("127.0.0.1", port), Handler)
    server.log_file, server.project = log_file, project
    server.scenarios = scenarios(project, port)
    server.serve_forever()


if __name__ == "__main__":
    main()
