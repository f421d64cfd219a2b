"""Agents that are hard to match with their files: wrapped, in the background, or in unusual folders."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from harness import Sandbox, until

from .agent import (
    SHOP,
    TIMEOUT_SECONDS,
    Agent,
    Check,
    Json,
    claude_account,
    copy_set_up,
)


@contextmanager
def polling(box: Sandbox) -> Iterator[None]:
    """Run the server with the engine that a Mac has."""
    box.stop()
    box.start(AGENT_MONITOR_WATCH="poll")
    try:
        yield
    finally:
        box.stop()
        box.start()


def converses(agent: Agent, text: str) -> None:
    agent.say(text)
    assert until(lambda: agent.has_said(text), TIMEOUT_SECONDS), agent.get("pane/conversation")
    agent.reaches("done")


def record_of(agent: Agent) -> Json:
    """What would be restored in place of the agent's pane."""
    file = Path.home() / ".local/state/agent-monitor/agents.json"
    records = json.loads(file.read_text())["agents"] if file.exists() else []
    return next((record for record in records if record["session"] == agent.session), {})


def past_in(box: Sandbox, folder: Path) -> list[Json]:
    found: list[Json] = box.call(f"/api/session/conversations?path={quote(str(folder))}")[1]["conversations"]
    return found


def a_wrapped_shell_hides_nothing(agent: Agent) -> None:
    """Kiro CLI, Amazon Q and Fig run each shell on a second terminal, as `script` does."""
    shell = shlex.join(["bash", "--norc", "-ic", f"cd {SHOP}; claude; exec bash --norc"])
    wrapper = f"exec -a 'zsh (kiro-cli-term)' script -qc {shlex.quote(f'exec {shell}')} /dev/null"
    with Agent(agent.box, shlex.join(["bash", "-c", wrapper]), "claude", Path.home()) as wrapped:
        converses(wrapped, "under a wrapper")
        with polling(agent.box):
            converses(wrapped, "under a wrapper, polled")
            seen = wrapped.when(lambda pane: pane["path"] == str(SHOP) and pane["conversation"])
            assert until(lambda: record_of(wrapped).get("conversation") == seen["conversation"],
                         TIMEOUT_SECONDS), record_of(wrapped)
            wrapped.box.tmux("send-keys", "-t", wrapped.id, "/exit", "Enter")
            wrapped.when(lambda pane: pane["command"] == "bash")
            assert wrapped.post("send", text="touch late", job=seen["job"]) == "stale"


def a_background_session_is_followed(agent: Agent) -> None:
    """The left arrow moves a conversation to the background, and `claude attach` opens it elsewhere."""
    account = claude_account("background-account")
    claude = ["env", f"CLAUDE_CONFIG_DIR={account}", "claude"]
    try:
        with Agent(agent.box, shlex.join(claude), "claude") as first:
            converses(first, "before the move")
            first.box.tmux("send-keys", "-t", first.id, "Left")
            first.when(lambda pane: "enter to return" in pane["tail"])
            first.box.tmux("send-keys", "-t", first.id, "Enter")
            first.when(lambda pane: pane["acceptsText"] and "❯ before the move" in pane["tail"])
            assert until(lambda: first.has_said("before the move"), TIMEOUT_SECONDS)
            converses(first, "after the move")
            job = first.when(lambda pane: pane["conversation"])["conversation"][:8]
        with Agent(agent.box, shlex.join([*claude, "attach", job]), "claude", Path.home()) as attached:
            attached.say("pause briefly")
            attached.reaches("running")
            pane = attached.when(lambda pane: "Ready." in json.dumps(pane["lastTurn"]))
            assert pane["path"] == str(SHOP) and attached.has_said("before the move")
            assert until(lambda: record_of(attached).get("arguments") == ["attach", job], TIMEOUT_SECONDS)
    finally:
        for started in (account / "jobs").glob("*/state.json"):
            subprocess.run([*claude, "stop", started.parent.name], capture_output=True, check=False)


def an_unusual_folder_has_its_conversations(agent: Agent) -> None:
    """The folder has an emoji, an accent as a Mac's Finder writes it, and a path that is cut short."""
    folder = SHOP / "🚀 cafe\u0301" / ("long " * 40).strip()
    folder.mkdir(parents=True)
    try:
        with Agent(agent.box, "claude", folder=folder) as inside:
            converses(inside, "in an unusual folder")
            assert Path(inside.when(bool)["path"]).samefile(folder)
            assert until(lambda: record_of(inside).get("conversation"), TIMEOUT_SECONDS)
            assert Path(record_of(inside)["folder"]).samefile(folder)
        assert len(past_in(agent.box, folder)) == 1
    finally:
        shutil.rmtree(folder.parent)


def its_transcript_is_found_as_on_a_mac(agent: Agent) -> None:
    """`$PWD` is a link, as /tmp is on a Mac. Gemini CLI has a home of its own, and takes SANDBOX to
    mean that its macOS sandbox has started it."""
    home, link = Path.home() / "gemini home", Path.home() / "link"
    for folder in (".gemini", ".cache/.gemini"):
        copy_set_up(".gemini", home / folder, "settings.json", "trustedFolders.json")
    os.symlink(SHOP, link)
    variables = [f"PWD={link}", f"GEMINI_CLI_HOME={home}", "SANDBOX=sandbox-exec"]
    with polling(agent.box), Agent(agent.box, shlex.join(["env", *variables, "gemini"])) as confined:
        converses(confined, "from a sandbox")
        assert list(home.glob(".cache/.gemini/tmp/*/chats/*.jsonl"))


CHECKS: dict[str, list[Check]] = {
    "claude": [
        a_wrapped_shell_hides_nothing,
        a_background_session_is_followed,
        an_unusual_folder_has_its_conversations,
    ],
    "gemini": [its_transcript_is_found_as_on_a_mac],
}
