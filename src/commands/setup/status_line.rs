//! Offers the status line through which Claude Code hands over its quota.

use super::Step;
use crate::claude_settings::ClaudeSettings;

/// Returns no step if the status line is there already, or if the file is not understood. `doctor`
/// says what is wrong with such a file.
pub fn step(settings: &ClaudeSettings) -> Option<Step> {
    settings.has_status_line().is_ok_and(|has_it| !has_it).then(|| Step {
        what: format!(
            "In {}, add a status line that saves Claude Code's quota for the app\n   A status \
             line of your own keeps working. If you have none, Claude Code shows one empty row.",
            settings.file.display()
        ),
        undo: "agent-monitor status-line remove".to_owned(),
        question: "Show Claude Code's quota?",
    })
}
