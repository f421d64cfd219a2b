//! The ids of a pane and of its foreground job, which stay the same when our server restarts.
//!
//! State files hold these ids, so changing how an id is computed changes those files' formats. That
//! rules out std's `DefaultHasher` and `Hash`, which may differ between versions of Rust.

use model::{JobId, PaneUid};
use siphasher::sip::SipHasher13;
use tmux::ServerId;

/// Marks the end of a string in the hashed bytes. Valid UTF-8 never contains this byte.
const END: &[u8] = &[0xff];

/// The `uid` of a pane, which identifies one pane on one run of one tmux server.
pub fn pane(machine: &str, server: ServerId, number: u32) -> PaneUid {
    let (server_pid, started) = (server.pid.to_le_bytes(), server.started.to_le_bytes());
    hash(&[machine.as_bytes(), END, &server_pid, &started, &number.to_le_bytes()]).into()
}

/// The `job` of a pane. The agent's id is hashed too, because when an agent behind ssh ends,
/// nothing else about the pane changes.
pub fn job(
    server: ServerId,
    pid: u32,
    group: Option<u32>,
    command: &str,
    agent: Option<&str>,
) -> JobId {
    let pids = [server.pid, pid, group.unwrap_or_default()].map(u32::to_le_bytes);
    let (started, agent) = (server.started.to_le_bytes(), agent.unwrap_or_default());
    hash(&[pids.as_flattened(), &started, command.as_bytes(), END, agent.as_bytes()]).into()
}

fn hash(parts: &[&[u8]]) -> String {
    format!("{:016x}", SipHasher13::new().hash(&parts.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_the_bytes_that_state_files_hold() {
        let server = ServerId { pid: 4534, started: 1_798_281_884 };
        assert_eq!(pane("vm", server, 0).as_str(), "794618f25bb314f3");
        assert_eq!(pane("vm", server, 3).as_str(), "cad7670a65050e85");
        assert_eq!(
            job(server, 4541, Some(4541), "./claude", Some("claude")).as_str(),
            "c32130ecf77aadea"
        );
        assert_eq!(job(server, 4548, None, "true", None).as_str(), "e0c1c7ae39bb45c9");
    }
}
