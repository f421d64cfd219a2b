//! Offers the setting `keep_awake`.

use std::env;

use anyhow::Result;
use monitor::AWAKE_PROGRAM;

use super::Step;
use crate::settings::{ConfigEditor, Flags, Settings};

pub const KEY: &str = "keep_awake";

/// Returns no step if the person has already set `keep_awake`, or if this machine lacks the program
/// that keeps it awake.
pub fn step(settings: &Settings, flags: &Flags, config: &ConfigEditor) -> Result<Option<Step>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_possible = env::split_paths(&path).any(|folder| folder.join(AWAKE_PROGRAM).is_file());
    let is_chosen = config.has(KEY) || flags.overriding(KEY)?.is_some();
    Ok((is_possible && !is_chosen).then(|| Step {
        what: format!(
            "In {}, set {KEY} = true\n   On mains power, this machine then stays awake while an \
             agent works or waits, or a reply is scheduled.",
            settings.folders.config_file().display()
        ),
        undo: format!("set {KEY} = false there"),
        question: "Stay awake for agents?",
    }))
}
