//! The choices of the steps so far.

use crate::urls::with_query;

/// What has been picked so far. It is kept in the address, so that Back undoes one step.
#[derive(Clone, PartialEq)]
pub struct Picked {
    /// `None` for the machine that serves the page.
    pub machine: Option<String>,
    /// The folder that is being browsed.
    pub browse: Option<String>,
    /// The folder that has been chosen.
    pub path: Option<String>,
    /// `launcher`, `name` and `worktree` refill the form after a plain form was refused.
    pub launcher: Option<String>,
    pub name: Option<String>,
    pub worktree: Option<String>,
}

impl Picked {
    /// The address of this page on the same machine, with one more parameter.
    pub fn link(&self, name: &str, value: &str) -> String {
        with_query(
            "/new",
            &[("machine", self.machine.as_deref().unwrap_or_default()), (name, value)],
        )
    }
}
