"""The headers in which the real services tell a subscriber's agent how much of its plan is used.

Once a conversation has the words "spend 91% and 40%", those are its five-hour and weekly use.
"""

import re
import time

USUAL_PERCENT = (12, 34)
WARNING_PERCENT = 90
STARTED = int(time.time())
FIVE_HOUR_RESET, WEEKLY_RESET = STARTED + 3 * 3600, STARTED + 4 * 86400


def used_percent(request: str) -> tuple[int, int]:
    spent = re.findall(r"spend (\d+)% and (\d+)%", request)
    return (int(spent[-1][0]), int(spent[-1][1])) if spent else USUAL_PERCENT


def anthropic_headers(request: str) -> dict[str, str]:
    five_hour, weekly = used_percent(request)
    fields = {"status": "allowed", "reset": FIVE_HOUR_RESET, "representative-claim": "five_hour",
              "5h-status": "allowed", "5h-utilization": five_hour / 100, "5h-reset": FIVE_HOUR_RESET,
              "7d-status": "allowed", "7d-utilization": weekly / 100, "7d-reset": WEEKLY_RESET}
    for window, percent in (("5h", five_hour), ("7d", weekly)):
        if percent >= WARNING_PERCENT:
            fields |= {"status": "allowed_warning", f"{window}-status": "allowed_warning",
                       f"{window}-surpassed-threshold": WARNING_PERCENT / 100}
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in fields.items()}


def codex_headers(request: str) -> dict[str, str]:
    """The names are those in codex-rs/codex-api/src/rate_limits.rs of Codex's source."""
    five_hour, weekly = used_percent(request)
    fields = {"primary-used-percent": five_hour, "primary-window-minutes": 5 * 60,
              "primary-reset-at": FIVE_HOUR_RESET,
              "secondary-used-percent": weekly, "secondary-window-minutes": 7 * 24 * 60,
              "secondary-reset-at": WEEKLY_RESET}
    return {f"x-codex-{name}": str(value) for name, value in fields.items()}
