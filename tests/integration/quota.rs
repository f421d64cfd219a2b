//! Each account's quota, from Claude Code's status line, and the warning near a window's end.

use std::fs;

use model::Timestamp;
use serde_json::{Value, json};

use crate::{
    harness::{Inbox, Server, World, until},
    status_line::draw,
};

/// A fake Claude Code whose account is a folder in the home folder.
pub struct Claude<'a> {
    world: &'a World,
    folder: String,
    pub pane: String,
}

impl<'a> Claude<'a> {
    pub fn start(world: &'a World, session: &str, folder: &str) -> Self {
        for folder in [".claude", folder] {
            fs::create_dir_all(world.home().join(folder)).unwrap();
        }
        world.cli(&["status-line", "add"]);
        let folder = world.home().join(folder).display().to_string();
        let command = format!("CLAUDE_CONFIG_DIR={folder} exec {}", world.install_agent());
        let pane = world.session(session, &command);
        world.see(&pane, "for shortcuts");
        Self { world, folder, pane }
    }

    /// Draws the status line with this use of the five-hour window, and redraws the screen.
    pub fn reports(&self, percent: u8, resets_at: u64) {
        let input = json!({"rate_limits": {
            "five_hour": {"used_percentage": percent, "resets_at": resets_at},
            "seven_day": {"used_percentage": 40.5, "resets_at": 4_102_444_800_u64},
        }});
        let variables = [("TMUX_PANE", &*self.pane), ("CLAUDE_CONFIG_DIR", &self.folder)];
        draw(self.world, &variables, &input.to_string());
        let was_working = self.world.screen(&self.pane).contains("esc to interrupt");
        self.world.order(&self.pane, if was_working { "idle" } else { "working" });
        let screen = || self.world.screen(&self.pane);
        until(screen, |screen| screen.contains("esc to interrupt") != was_working);
    }
}

/// The moment this many seconds from now, in seconds since 1970.
pub fn in_seconds(seconds: u64) -> u64 {
    Timestamp::now().0 / 1000 + seconds
}

#[track_caller]
pub fn shows(server: &Server, pane: &str, percent: u8) -> Value {
    server.pane_when(pane, |pane| pane["usage"]["quota"][0]["usedPercent"] == percent)["usage"]
        .take()
}

#[test]
fn panes_share_their_accounts_newest_reading_until_its_window_resets() {
    let world = World::new();
    let [first, second] = ["one", "two"].map(|name| Claude::start(&world, name, ".claude"));
    let (work, hidden) =
        (Claude::start(&world, "work", ".claude-work"), Claude::start(&world, "secret", "other"));
    let (server, later) = (world.serve(&[("HIDE_SESSIONS", "secret")]), in_seconds(3600));
    hidden.reports(99, later);
    first.reports(20, later);
    assert_eq!(shows(&server, &second.pane, 20)["account"], "Claude");
    second.reports(55, later);
    shows(&server, &first.pane, 55);
    // A status line is redrawn with the numbers of its own pane's last answer.
    first.reports(20, later);
    work.reports(7, later);
    shows(&server, &work.pane, 7);

    let window = |name, percent, resets_at: u64| json!({"name": name, "usedPercent": percent, "resetsAt": Timestamp(resets_at * 1000)});
    let weekly = window("weekly", 40, 4_102_444_800);
    let accounts = server.get("/api/quota").ok()["accounts"].take();
    assert_eq!(accounts[0]["quota"], json!([window("5-hour", 55, later), weekly]));
    assert_eq!(accounts[0]["paneIds"], json!([first.pane, second.pane]));
    assert_eq!(json!([accounts[1]["name"], accounts[2]]), json!(["Claude (~/.claude-work)", null]));
    let dashboard = server.get("/").text;
    assert_eq!(dashboard.matches("5-hour 55% used").count(), 1, "{dashboard}");

    work.reports(80, in_seconds(8));
    assert_eq!(shows(&server, &work.pane, 80)["limit"]["usedPercent"], 80);
    let usage = shows(&server, &work.pane, 40);
    assert_eq!(json!([usage["quota"], usage["limit"]["usedPercent"]]), json!([[weekly], 40]));
}

#[test]
fn a_window_is_warned_of_once_for_its_account_unless_all_its_panes_are_muted() {
    let (world, inbox) = (World::new(), Inbox::new());
    let [first, second] = ["one", "two"].map(|name| Claude::start(&world, name, ".claude"));
    let work = Claude::start(&world, "work", ".claude-work");
    let settings = [("WEBHOOK_URL", &*inbox.url("/hook")), ("NOTIFY_LONG_WORK", "3600")];
    let (server, later) = (world.serve(&settings), in_seconds(2 * 3600 + 1800));
    let mute = |server: &Server, claude: &Claude, muted: bool| {
        server.pane(&claude.pane);
        server.post("/api/notifications/mute", json!({"paneId": claude.pane, "muted": muted})).ok();
    };
    mute(&server, &first, true);
    mute(&server, &work, true);
    work.reports(95, later);
    first.reports(89, later);
    shows(&server, &work.pane, 95);
    shows(&server, &second.pane, 89);
    first.reports(91, later);
    let sent = inbox.expect("/hook", 1).json;
    assert_eq!(json!([sent["status"], sent["title"]]), json!(["notice", "Claude"]));
    let body = sent["body"].as_str().unwrap();
    assert!(body.starts_with("91% of the 5-hour quota is used. It resets in 2h "), "{body}");

    second.reports(93, later + 1);
    shows(&server, &first.pane, 93);
    drop(server);
    let server = world.serve(&settings);
    shows(&server, &first.pane, 93);
    mute(&server, &work, false);
    assert_eq!(inbox.expect("/hook", 2).json["title"], "Claude (~/.claude-work)");

    second.reports(90, later + 5 * 3600);
    assert!(inbox.expect("/hook", 3).json["body"].as_str().unwrap().starts_with("90%"));
}
