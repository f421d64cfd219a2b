//! The ids of a pane and of its foreground job, which stay the same when the server restarts.
//!
//! Mutes and sent notifications are stored under these ids, so their bytes must never change. That
//! rules out std's `DefaultHasher` and `Hash`, which may differ between versions of Rust. The
//! layout here is the one that they produced for the first release.

use std::hash::Hasher;

use model::{JobId, PaneUid};
use siphasher::sip::SipHasher13;
use tmux::ServerId;

/// The first release hashed these agents by their position in this list.
const NUMBERED_AGENTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

/// The `uid` of a pane: the same pane, on the same run of the same tmux server.
pub fn pane(machine: &str, server: ServerId, number: u32) -> PaneUid {
    Id::default().text(machine).server(server).bytes(&number.to_le_bytes()).finish()
}

/// The `job` of a pane. The agent counts too, because behind ssh nothing else changes when it ends.
pub fn job(
    server: ServerId,
    pid: u32,
    group: Option<u32>,
    command: &str,
    agent: Option<&str>,
) -> JobId {
    let id = Id::default().server(server).bytes(&pid.to_le_bytes());
    let id = id.optional(group, |id, group| id.bytes(&group.to_le_bytes())).text(command);
    let with_agent = |id: Id, name| match NUMBERED_AGENTS.iter().position(|known| *known == name) {
        Some(index) => id.bytes(&(index as u64).to_le_bytes()),
        None => id.text(name),
    };
    id.optional(agent, with_agent).finish()
}

#[derive(Default)]
struct Id(SipHasher13);

impl Id {
    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.write(bytes);
        self
    }

    fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes()).bytes(&[0xff])
    }

    fn server(self, ServerId { pid, started }: ServerId) -> Self {
        self.bytes(&pid.to_le_bytes()).bytes(&started.to_le_bytes())
    }

    fn optional<T>(self, value: Option<T>, add: impl FnOnce(Self, T) -> Self) -> Self {
        let id = self.bytes(&u64::from(value.is_some()).to_le_bytes());
        match value {
            Some(value) => add(id, value),
            None => id,
        }
    }

    fn finish<T: From<String>>(self) -> T {
        format!("{:016x}", self.0.finish()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from `tree --json` of the first release, on a real tmux server.
    #[test]
    fn ids_are_those_of_the_first_release() {
        let server = ServerId { pid: 4534, started: 1_798_281_884 };
        assert_eq!(pane("vm", server, 0).as_str(), "794618f25bb314f3");
        assert_eq!(pane("vm", server, 3).as_str(), "cad7670a65050e85");
        for (pid, group, command, agent, expected) in [
            (4535, Some(4535), "sleep", None, "6fe9f606234b34e7"),
            (4541, Some(4541), "./claude", Some("claude"), "2e9f729dcd116225"),
            (4544, Some(4544), "./opencode", Some("opencode"), "da6c676efe47ecf5"),
            (4548, None, "true", None, "cf321f91cb0ad192"),
        ] {
            assert_eq!(job(server, pid, group, command, agent).as_str(), expected, "{command}");
        }
    }
}
