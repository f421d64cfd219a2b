//! The choices that the page's address makes.

use crate::urls::{QueryString, with_query};

/// These come before the last task's choices. They carry the form through browsing for a folder,
/// and refill a plain form that was refused.
#[derive(Clone, PartialEq)]
pub struct Picked {
    pub machine: Option<String>,
    /// The folder that is being browsed.
    pub browse: Option<String>,
    /// The folder that has been chosen.
    pub path: Option<String>,
    pub launcher: Option<String>,
    /// `mode` and `model` count only together with a `launcher`.
    pub mode: Option<String>,
    pub model: Option<String>,
    pub name: Option<String>,
    pub place: Option<String>,
    /// The branch that was typed.
    pub worktree: Option<String>,
    pub base: Option<String>,
}

impl Picked {
    pub fn read(query: &QueryString) -> Self {
        Self {
            machine: query.get("machine"),
            browse: query.get("browse"),
            path: query.get("path").map(|path| path.trim().to_owned()),
            launcher: query.get("launcher"),
            mode: query.get("mode"),
            model: query.get("model"),
            name: query.get("name"),
            place: query.get("place"),
            worktree: query.get("worktree"),
            base: query.get("base"),
        }
    }

    pub fn is_browsing(&self) -> bool {
        self.browse.is_some() && self.path.is_none()
    }

    /// The parameters that stay the same in another folder.
    pub fn kept(&self) -> [(&'static str, &str); 4] {
        let Self { machine, launcher, mode, model, .. } = self;
        [("machine", machine), ("launcher", launcher), ("mode", mode), ("model", model)]
            .map(|(name, value)| (name, value.as_deref().unwrap_or_default()))
    }

    /// The address of this page with the parameters that are kept, and one more.
    pub fn link(&self, name: &str, value: &str) -> String {
        with_query("/new", &[&self.kept()[..], &[(name, value)]].concat())
    }
}
