//! Conversations, changes, images and new sessions, through the API.

mod changes;
mod commit_outcomes;
mod committing;
mod conversation;
mod files;
mod images;
pub mod inside;
mod modes;
mod new_session;
mod processes;
mod removing;
pub mod restoring;
mod resuming;
mod same_agent;
mod turns;
mod undoing;
pub mod watched;
pub mod worktrees;

use crate::harness::{Response, Server, TOKEN, World};

/// Runs a script in the home folder, and gives what it printed.
#[track_caller]
fn sh(world: &World, script: &str) -> String {
    let output = world.command("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

fn path(route: &str, pairs: &[(&str, &str)]) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    format!("{route}?{query}")
}

fn upload(server: &Server, pane: &str, body: &str) -> Response {
    let route = path("/api/pane/image", &[("paneId", pane), ("token", TOKEN)]);
    server.request("POST", &route, &[], body)
}
