//! The fake Claude Code of `tests/fake_agent.py`, which describes its orders and habits.

use std::fs;

use serde_json::{Value, json};

use super::{World, until};

/// Run by this path, the fake agent can be recognised only by its screen.
pub const FAKE_AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fake_agent.py");

impl World {
    /// Puts the fake agent on `PATH` as `claude`, and returns its whole path.
    pub fn install_agent(&self) -> String {
        let program = self.home().join("stand-ins/claude");
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        _ = std::os::unix::fs::symlink(FAKE_AGENT, &program);
        program.display().to_string()
    }

    /// Gives a habit to each fake agent that starts from now on.
    pub fn habit(&self, name: &str, text: &str) {
        self.write(&format!("habits/{name}"), text);
    }

    /// Tells the fake agent in `pane` what to show.
    pub fn order(&self, pane: &str, order: &str) {
        let written = self.write("next-order", order);
        fs::rename(written, self.home().join(format!("order-{pane}"))).unwrap();
    }

    /// The messages that the fake agent in `pane` was sent, and the keys that closed its dialogs.
    pub fn heard(&self, pane: &str) -> Vec<String> {
        let log = fs::read_to_string(self.home().join(format!("heard-{pane}"))).unwrap_or_default();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A fake agent that was started from a shell in `~/shop`.
pub struct Agent<'a> {
    pub world: &'a World,
    /// The name of its session.
    pub name: &'a str,
    pub pane: String,
}

impl<'a> Agent<'a> {
    pub fn start(world: &'a World, name: &'a str) -> Self {
        world.write("shop/cart.js", "total\n");
        let agent = Self { world, name, pane: world.shell(name) };
        world.type_line(&agent.pane, &format!("cd shop; {}", world.install_agent()));
        world.see(&agent.pane, "for shortcuts");
        agent
    }

    /// Orders the agent to show `idle`, `working`, `command`, `edit FILE`, `exit` or `deaf`.
    pub fn show(&self, what: &str) {
        self.world.order(&self.pane, what);
    }

    /// Puts the agent in the conversation with this number, whose transcript has these lines.
    pub fn converse(&self, number: u8, lines: &[Value]) {
        let id = format!("0000000{number}-0000-0000-0000-000000000000");
        let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
        self.world.write(&format!(".claude/projects/-shop/{id}.jsonl"), lines);
        let pid = self.world.children(self.world.format(&self.pane, "#{pane_pid}"), ".")[0];
        let session = json!({"sessionId": id}).to_string();
        self.world.write(&format!(".claude/sessions/{}.json", pid.as_raw_nonzero()), session);
    }

    /// All that the agent has heard, with a line for each message.
    pub fn heard(&self) -> String {
        self.world.heard(&self.pane).iter().map(|message| format!("{message}\n")).collect()
    }

    /// Waits until the agent has heard as much as `expected`, and asserts that it heard just that.
    #[track_caller]
    pub fn hears(&self, expected: &str) {
        assert_eq!(until(|| self.heard(), |heard| heard.len() >= expected.len()), expected);
    }
}
