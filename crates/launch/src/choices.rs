//! Starts an agent in another mode than the one that asks, or with a model of the person's choice.

use detect::{Profile, Start};
use model::{StartMode, UNNAMED_MODE};

use crate::{Error, Launcher, agent};

impl Launcher {
    /// The modes that the agent can start in besides the mode that asks, the strictest first.
    pub fn other_modes(&self) -> Vec<StartMode> {
        let Some((profile, start)) = self.start() else { return Vec::new() };
        let mut others: Vec<_> = modes(start).collect();
        others.retain(|(_, words)| !start.asking.windows(2).any(|asking| asking == words));
        others.sort_by_key(|(name, _)| {
            let listed = profile.modes.iter().find(|mode| mode.name == *name);
            listed.map_or(u8::MAX, |mode| mode.freedom)
        });
        let describe = |(name, words): (&str, [String; 2])| StartMode {
            name: name.to_owned(),
            skips_permissions: start.skipping.contains(&words.join(" ")),
        };
        others.into_iter().map(describe).collect()
    }

    /// Whether a model can be chosen.
    pub fn takes_model(&self) -> bool {
        self.start().is_some_and(|(_, start)| start.model_option.is_some())
    }

    /// This launcher, with its agent in the mode that the agent's screen calls `name`.
    pub fn in_mode(mut self, name: &str) -> Result<Self, Error> {
        let all: Vec<_> = self.start().into_iter().flat_map(|(_, start)| modes(start)).collect();
        let Some((_, chosen)) = all.iter().find(|(mode, _)| mode.eq_ignore_ascii_case(name)) else {
            let names: Vec<&str> = all.iter().map(|(mode, _)| *mode).collect();
            return Err(Error::Launcher(match names.is_empty() {
                true => format!("no mode can be chosen for {}", self.name),
                false => format!("the modes of {} are {}", self.name, names.join(", ")),
            }));
        };
        let chosen = chosen.clone();
        match self.words.windows(2).position(|words| words[0] == chosen[0]) {
            Some(at) => self.words[at..at + 2].clone_from_slice(&chosen),
            None => self.words.extend(chosen),
        }
        Ok(self)
    }

    /// This launcher, with its agent told to use `model`. Only the agent knows which models exist.
    pub fn with_model(mut self, model: &str) -> Result<Self, Error> {
        let option = self.start().and_then(|(_, start)| start.model_option.clone());
        let no_option = || Error::Launcher(format!("no model can be chosen for {}", self.name));
        let option = option.ok_or_else(no_option)?;
        // A name that starts with a dash would be another flag. Vertex AI's names have an `@`.
        if !model.starts_with(char::is_alphanumeric) || !agent::is_plain(&model.replace('@', "")) {
            return Err(Error::Launcher(
                "a model's name is one word that starts with a letter or digit".to_owned(),
            ));
        }
        self.words.extend([option, model.to_owned()]);
        Ok(self)
    }

    fn start(&self) -> Option<(&Profile, &Start)> {
        let profile = self.agent.as_deref()?;
        Some((profile, profile.start.as_ref()?))
    }
}

/// The name of each mode that an agent can start in, with the arguments that select it.
fn modes(start: &Start) -> impl Iterator<Item = (&str, [String; 2])> {
    start.modes.iter().filter_map(|(name, value)| {
        let name = if name.is_empty() { UNNAMED_MODE } else { name };
        Some((name, [start.mode_option.clone()?, value.clone()]))
    })
}
