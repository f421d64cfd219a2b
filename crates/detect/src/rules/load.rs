//! Builds a set of rules from the built-in files and from a user's files.

use super::{
    Rules,
    file::{self, RulesError},
};

/// The name and text of each file in `profiles/`.
const PROFILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/profiles.rs"));

const SHARED: [(&str, &str); 2] = [
    ("programs.toml", include_str!("../../rules/programs.toml")),
    ("shell.toml", include_str!("../../rules/shell.toml")),
];

impl Rules {
    /// The rules that ship with the program.
    pub fn builtin() -> Self {
        let mut rules = Self::default();
        // A fork's profile is read after the profile that the fork is based on.
        let (forks, others): (Vec<_>, Vec<_>) =
            Self::builtin_files().partition(|(_, text)| text.contains("\nbased-on"));
        for (name, text) in others.into_iter().chain(forks) {
            file::apply(&mut rules, name, text, file::Origin::Builtin)
                .expect("a test loads the built-in rules");
        }
        rules.builtin_profiles = rules.profiles().cloned().collect();
        rules
    }

    /// The built-in rules, changed by a user's file. `name` is for error messages.
    pub fn with_overrides(name: &str, text: &str) -> Result<Self, RulesError> {
        let mut rules = Self::builtin();
        rules.apply(name, text)?;
        Ok(rules)
    }

    /// Applies a user's rule file or profile. `name` is for error messages.
    pub fn apply(&mut self, name: &str, text: &str) -> Result<(), RulesError> {
        file::apply(self, name, text, file::Origin::User)
    }

    /// The name and text of each built-in profile and rule file.
    pub fn builtin_files() -> impl Iterator<Item = (&'static str, &'static str)> {
        PROFILES.iter().copied().chain(SHARED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_pattern_compiles() {
        for (name, text) in Rules::builtin_files() {
            Rules::with_overrides(name, text).unwrap();
        }
    }
}
