//! The desk side: metadata, terminal events, teams and the commands for scripts.

mod acting;
mod events;
mod metadata;
mod scripts;
mod teams;

use crate::harness::{World, until};

/// Runs a line at a pane's prompt, and returns its exit status and all that it printed.
fn run_in(world: &World, pane: &str, line: &str) -> (i32, String) {
    let read = |name: &str| std::fs::read_to_string(world.home().join(name)).unwrap_or_default();
    world.write("status", "");
    world.type_line(pane, &format!("{line} >~/printed 2>&1; echo $? >~/status"));
    let status = until(|| read("status"), |status| status.ends_with('\n'));
    (status.trim().parse().unwrap(), read("printed"))
}
