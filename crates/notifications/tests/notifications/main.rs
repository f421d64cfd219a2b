//! The pure parts: when to notify, what to say, and which subscriptions to take.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod policy;
mod subscription;
mod text;

use model::{Pane, Status};
use serde_json::json;

/// Claude's pane `%number`, in the session `shop` on `laptop`.
fn pane(number: u32, status: Status) -> Pane {
    let epoch = "1970-01-01T00:00:00.000Z";
    serde_json::from_value(json!({
        "id": format!("%{number}"), "uid": format!("uid{number}"), "job": "job", "machine": "laptop",
        "target": "shop:0.0", "session": "shop", "windowIndex": "0", "windowName": "main",
        "paneIndex": "0", "command": "claude", "path": "/", "active": true, "dead": false, "pid": 1,
        "title": "", "width": 80, "height": 24, "status": status, "reason": "", "since": epoch,
        "updatedAt": epoch, "agent": "claude", "tags": [], "question": false, "acceptsText": true,
        "preview": [], "profile": {"id": "claude", "name": "Claude", "abilities": {}},
    }))
    .unwrap()
}

/// The same pane, asking to run `command` in a prompt with this `id`.
fn asking(number: u32, id: &str, command: &str) -> Pane {
    let option = |role| json!({"label": role, "role": role, "takesText": false, "checked": false});
    let prompt = json!({
        "id": id, "kind": "choice", "question": "Do you want to proceed?", "detail": command,
        "truncated": false, "options": (["allow", "always", "deny"].map(option)),
    });
    Pane {
        reason: format!("asks to run: {command}"),
        prompt: serde_json::from_value(prompt).unwrap(),
        ..pane(number, Status::Waiting)
    }
}
