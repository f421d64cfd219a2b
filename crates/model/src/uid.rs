//! The opaque ids that bind an action to one pane and to one program in that pane.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! opaque_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

opaque_id! {
    /// Identifies one pane on one run of one tmux server. A [`PaneId`](crate::PaneId), in contrast,
    /// is reused after tmux restarts.
    PaneUid
}

opaque_id! {
    /// Identifies one run of the program in a pane's foreground.
    JobId
}

impl PaneUid {
    /// The uid that a hub uses for a member's pane, which has the member's name in front.
    pub fn on_machine(&self, machine: &str) -> Self {
        Self(format!("{machine}/{self}"))
    }

    /// For another machine's pane, that machine's name and the pane's uid on that machine.
    pub fn split_machine(&self) -> Option<(&str, Self)> {
        self.0.split_once('/').map(|(machine, own)| (machine, own.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_members_uid_names_its_machine() {
        let own = PaneUid::from("794618f25bb314f3");
        assert_eq!(own.split_machine(), None);
        assert_eq!(own.on_machine("devbox").as_str(), "devbox/794618f25bb314f3");
        assert_eq!(own.on_machine("devbox").split_machine(), Some(("devbox", own)));
    }
}
