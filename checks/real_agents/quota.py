"""Each account's quota, from Claude Code's status line and from Codex's transcript."""

import json
import subprocess
from datetime import UTC, datetime

from .agent import Agent, Check, Json, claude_account


def spends(agent: Agent, five_hour: int, weekly: int) -> Json:
    """Have the mock report this use, and return the pane's usage once it has the same numbers."""
    request = f"spend {five_hour}% and {weekly}%"
    agent.say(request)
    agent.heard(request)
    usage: Json = has_quota(agent, five_hour, weekly)["usage"]
    days = [(datetime.fromisoformat(window["resetsAt"]) - datetime.now(UTC)).days for window in usage["quota"]]
    assert days == [0, 3], usage
    assert usage["limit"]["usedPercent"] == max(five_hour, weekly) and not usage["limit"]["reached"], usage
    return usage


def has_quota(agent: Agent, five_hour: int, weekly: int) -> Json:
    def windows(pane: Json) -> list[tuple[str, int]]:
        return [(window["name"], window["usedPercent"]) for window in (pane["usage"] or {}).get("quota", [])]

    return agent.when(lambda pane: windows(pane) == [("5-hour", five_hour), ("weekly", weekly)])


def the_status_line_reports_it_and_the_users_own_still_shows(usual: Agent) -> None:
    folder = claude_account(".claude-quota")
    settings = folder / "settings.json"
    own = {"type": "command", "command": """echo "mine: $(grep -o '"used_percentage":91')" # a comment"""}
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "statusLine": own}))
    subprocess.run([*usual.box.command, "status-line", "add"], check=True,
                   env={**usual.box.env, "CLAUDE_CONFIG_DIR": str(folder)})
    with Agent(usual.box, f"CLAUDE_CONFIG_DIR={folder} claude") as agent:
        assert spends(agent, 57, 60)["account"] == "Claude (~/.claude-quota)"
        spends(agent, 91, 61)
        agent.reaches("done", 'mine: "used_percentage":91')
        accounts = agent.box.call("/api/quota")[1]["accounts"]
        assert [agent.id] in [account["paneIds"] for account in accounts], accounts


def the_rollouts_report_it_for_every_pane_of_the_account(agent: Agent) -> None:
    """With the shared daemon, the first pane's own rollout is not known."""
    assert spends(agent, 57, 60)["account"] == "Codex"
    with Agent(agent.box, "codex --no-daemon", "codex") as other:
        has_quota(other, 57, 60)
        spends(other, 91, 61)
        has_quota(agent, 91, 61)


CHECKS: dict[str, list[Check]] = {
    "claude": [the_status_line_reports_it_and_the_users_own_still_shows],
    "codex": [the_rollouts_report_it_for_every_pane_of_the_account],
}
