use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A pane's public name: tmux's own `%4`, or `work/%4` on any tmux server but the first. On a hub,
/// a member's panes have the member's name in front: `devbox/%4`, `devbox/work/%4`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PaneId {
    scope: String,
    number: u32,
}

impl PaneId {
    /// The pane that tmux calls `%number` on the server named `scope`. The first server's scope is
    /// empty.
    pub fn new(scope: &str, number: u32) -> Self {
        Self { scope: scope.to_owned(), number }
    }

    /// Which tmux server has the pane.
    pub fn scope(&self) -> &str {
        &self.scope
    }

    /// The digits of tmux's own id.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// For another machine's pane, that machine's name and the pane's id on that machine.
    pub fn split_machine(&self) -> Option<(&str, Self)> {
        let (machine, scope) = self.scope.split_once('/').unwrap_or((&self.scope, ""));
        (!machine.is_empty()).then(|| (machine, Self::new(scope, self.number)))
    }

    /// The path of the pane's page, such as `/pane/4`.
    pub fn page(&self) -> String {
        format!("/pane/{}", self.to_string().replace('%', ""))
    }

    /// The reverse of [`Self::page`], given what follows `/pane/`.
    pub fn from_page(rest: &str) -> Option<Self> {
        Self::split(rest, "")
    }

    /// Whether a scope may contain `c`. All allowed characters are safe in a URL without escaping.
    pub fn fits_scope(c: char) -> bool {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
    }

    fn split(text: &str, sigil: &str) -> Option<Self> {
        let (scope, last) = match text.rsplit_once('/') {
            Some((scope, last)) => {
                let valid = |part: &str| !part.is_empty() && part.chars().all(Self::fits_scope);
                scope.split('/').all(valid).then_some((scope, last))?
            }
            None => ("", text),
        };
        let digits = last.strip_prefix(sigil)?;
        let number: u32 = digits.parse().ok()?;
        (number.to_string() == digits).then(|| Self::new(scope, number))
    }
}

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.scope.is_empty() { "" } else { "/" };
        write!(f, "{}{separator}%{}", self.scope, self.number)
    }
}

impl FromStr for PaneId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::split(text, "%").ok_or("a pane id looks like %4, which is %254 in a URL")
    }
}

impl TryFrom<String> for PaneId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PaneId> for String {
    fn from(id: PaneId) -> Self {
        id.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_pages_name_each_other() {
        for (text, page) in [("%4", "4"), ("devbox/%40", "devbox/40")] {
            let id: PaneId = text.parse().unwrap();
            assert_eq!(id.to_string(), text);
            assert_eq!(id.page(), format!("/pane/{page}"));
            assert_eq!(PaneId::from_page(page), Some(id));
        }
    }

    #[test]
    fn no_other_tmux_target_is_an_id() {
        for text in ["", "4", "%", "%+4", "%04", "%4;", "work:0.1", "/%4", "a b/%4", "{last}"] {
            assert!(text.parse::<PaneId>().is_err(), "{text}");
        }
    }
}
