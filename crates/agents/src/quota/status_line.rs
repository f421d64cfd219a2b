//! The status line through which Claude Code hands over its quota: the command, and the file that
//! the command writes.
//!
//! The command is plain `sh`, and names neither our program nor our server. So it works on every
//! machine that shares the settings, and after our program has been moved or removed.

use std::{fs::File, io::Read, path::Path};

use model::{QuotaReading, QuotaWindow};
use serde_json::Value;

/// Saves the status line's input in a file for each pane. The dot keeps the input's last line break.
const SAVE: &str = concat!(
    r#"agent_monitor=$(cat; echo .); case $agent_monitor in *rate_limits*) "#,
    r#"(umask 077; cd "${CLAUDE_CONFIG_DIR:-$HOME/.claude}" && mkdir -p agent-monitor && "#,
    r#"printf %s "${agent_monitor%.}" >"agent-monitor/${TMUX_PANE:?}.json") >/dev/null 2>&1 || :;; esac"#,
);

/// What stands before and after the user's own command, which may end in a comment.
const PASS_ON: [&str; 2] = [r#"; printf %s "${agent_monitor%.}" | { "#, "\n}"];

/// The folder of the saved inputs, in Claude Code's data folder.
pub const FOLDER: &str = "agent-monitor";

/// A status line's input has about 2 KB.
const FILE_BYTES: u64 = 256 * 1024;

/// The windows in a status line's input, each with its length in minutes.
const WINDOWS: [(&str, u64); 2] = [("five_hour", 5 * 60), ("seven_day", 7 * 24 * 60)];

/// The command that saves the input, and then hands the same input to the user's `own` command.
pub fn wrap(own: &str) -> String {
    let [before, after] = PASS_ON;
    if own.trim().is_empty() { SAVE.to_owned() } else { format!("{SAVE}{before}{own}{after}") }
}

/// The user's own command, which may be empty. Returns `None` unless [`wrap`] made `command`.
pub fn unwrap(command: &str) -> Option<&str> {
    let [before, after] = PASS_ON;
    match command.strip_prefix(SAVE)? {
        "" => Some(""),
        rest => rest.strip_prefix(before)?.strip_suffix(after),
    }
}

/// Whether `command` has our part in it, even if the user or a tool has since changed the rest.
pub fn is_in(command: &str) -> bool {
    command.contains("agent_monitor=$(cat")
}

/// What the status line in the pane with this number has last saved. Returns `None` for a file that
/// is being written. Blocks the thread.
pub(super) fn read(folder: &Path, pane: u32) -> Option<QuotaReading> {
    let file = File::open(folder.join(FOLDER).join(format!("%{pane}.json"))).ok()?;
    let mut bytes = Vec::new();
    (&file).take(FILE_BYTES).read_to_end(&mut bytes).ok()?;
    let input: Value = transcript::parse_json(&bytes);
    let window = |(name, minutes): (&str, u64)| {
        let window = &input["rate_limits"][name];
        QuotaWindow::new(
            minutes,
            window["used_percentage"].as_f64()?,
            window["resets_at"].as_u64()?,
        )
    };
    let windows: Vec<_> = WINDOWS.into_iter().filter_map(window).collect();
    let at = file.metadata().ok()?.modified().ok()?.into();
    (!windows.is_empty()).then_some(QuotaReading { windows, at })
}
