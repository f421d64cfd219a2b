//! Gathers each setting's text from flags, variables and the file, and parses it into [`Settings`].
//!
//! The text is kept unparsed until all three are merged, for two reasons: an error can then say
//! where the value was set, and commands such as `doctor` still start when a value is wrong.

use std::{collections::HashMap, env, error::Error, path::Path, sync::LazyLock};

use anyhow::{Context, Result, anyhow};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, error::ContextKind};

use super::{Settings, file, parse};

const HEADING: &str =
    "Settings (each is also an AGENT_MONITOR_* variable, and a key in config.toml)";

/// Every setting, as the fields of [`Settings`] declare them.
pub static SETTINGS: LazyLock<Vec<Setting>> =
    LazyLock::new(|| parser().get_arguments().map(Setting::of).collect());

fn parser() -> Command {
    Settings::augment_args(Command::new("settings").no_binary_name(true))
}

pub struct Setting {
    /// The setting's key in the file, such as `public_url`.
    pub key: String,
    pub kind: Kind,
    /// The setting's flag, which accepts any text.
    flag: Arg,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    One,
    List,
    Switch,
}

impl Setting {
    fn of(field: &Arg) -> Self {
        let long = field.get_long().expect("every setting has #[arg(long)]").to_owned();
        let key = long.replace('-', "_");
        let help = field.get_help().map(ToString::to_string).unwrap_or_default();
        let help = match field.get_default_values() {
            [default] => format!("{help} [default: {}]", default.display()),
            _ => help,
        };
        let flag = Arg::new(&key).long(long).help(help).help_heading(HEADING);
        let flag = flag.value_names(field.get_value_names().unwrap_or_default());
        let (kind, flag) = match field.get_action() {
            ArgAction::Append => (Kind::List, flag.action(ArgAction::Append)),
            ArgAction::SetTrue => {
                let flag = flag.value_name("1|0").num_args(0..=1).require_equals(true);
                (Kind::Switch, flag.default_missing_value("1"))
            }
            _ => (Kind::One, flag),
        };
        Self { key, kind, flag }
    }

    fn long_flag(&self) -> String {
        format!("--{}", self.key.replace('_', "-"))
    }

    fn variable(&self) -> String {
        format!("AGENT_MONITOR_{}", self.key.to_uppercase())
    }
}

/// The text that was given for one setting.
#[derive(Clone)]
pub struct Given {
    /// Where the value was set, such as `--port`, or a file and line.
    pub origin: String,
    pub values: Vec<String>,
}

/// The settings that one source gives, by key.
pub type Layer = HashMap<&'static str, Given>;

impl Given {
    /// Reads a setting that is one piece of text. Blank text counts as not set.
    pub fn from_text(setting: &Setting, origin: String, text: &str) -> Option<Self> {
        let parts = if setting.kind == Kind::List { split_list(text) } else { vec![text] };
        let parts = parts.into_iter().map(str::trim).filter(|part| !part.is_empty());
        let values: Vec<String> = parts.map(str::to_owned).collect();
        (!values.is_empty()).then_some(Self { origin, values })
    }
}

/// Splits at commas, but not at those inside a glob's `{a,b}`.
fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth <= 0
    };
    text.split(is_separator).collect()
}

/// The settings on the command line.
#[derive(Clone)]
pub struct Flags(Layer);

impl Flags {
    /// Merges two sets of flags. Where both have a setting, `self` wins.
    pub fn or(self, others: &Self) -> Self {
        Self(others.0.clone().into_iter().chain(self.0).collect())
    }

    /// Adds the settings from an installed service's variables. These flags and our own environment
    /// take precedence.
    pub fn or_of_service(&self, environment: &[(String, String)]) -> Result<Self> {
        let ours = variables()?;
        let given = |setting: &'static Setting| {
            let (_, text) = environment.iter().find(|(name, _)| *name == setting.variable())?;
            let origin = format!("the {} that `service install` was given", setting.long_flag());
            Some((&*setting.key, Given::from_text(setting, origin, text)?))
        };
        let theirs =
            SETTINGS.iter().filter(|setting| !ours.contains_key(&*setting.key)).filter_map(given);
        Ok(self.clone().or(&Self(theirs.collect())))
    }

    /// Removes a setting. Returns where it was set, if it was.
    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.remove(key).map(|given| given.origin)
    }

    /// Whether these flags or our own environment have a setting that differs from a service's
    /// variables.
    pub fn differ_from_service(&self, environment: &[(String, String)]) -> bool {
        self.as_variables().any(|ours| !ours.1.is_empty() && !environment.contains(&ours))
    }

    /// The flag or variable that would override this key in the file, if there is one.
    pub fn overriding(&self, key: &str) -> Result<Option<String>> {
        Ok(self.0.get(key).or(variables()?.get(key)).map(|given| given.origin.clone()))
    }

    /// Turns these flags, and the settings in our own environment, into variables for a service.
    pub fn as_variables(&self) -> impl Iterator<Item = (String, String)> {
        SETTINGS.iter().filter_map(|setting| {
            let flagged = self.0.get(&*setting.key).map(|given| given.values.join(","));
            Some((setting.variable(), flagged.or_else(|| env::var(setting.variable()).ok())?))
        })
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(SETTINGS.iter().map(|setting| &setting.flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &'static Setting| {
            let texts: Vec<String> = matches.get_many(&setting.key)?.cloned().collect();
            Some((&*setting.key, Given::from_text(setting, setting.long_flag(), &texts.join(","))?))
        };
        Ok(Self(SETTINGS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?.or(self);
        Ok(())
    }
}

fn variables() -> Result<Layer> {
    let mut layer = Layer::new();
    for setting in SETTINGS.iter() {
        let name = setting.variable();
        let text = env::var_os(&name).unwrap_or_default().into_string();
        let text = text.map_err(|_| anyhow!("{name} is not UTF-8"))?;
        layer.extend(Given::from_text(setting, name, &text).map(|given| (&*setting.key, given)));
    }
    Ok(layer)
}

/// Merges the three sources, and has clap parse the result as if all of it had been flags.
pub fn resolve(flags: &Flags, config_file: &Path) -> Result<Settings> {
    let mut merged = file::read(config_file)?;
    merged.extend(variables()?);
    merged.extend(flags.0.clone());
    let mut words = Vec::new();
    for setting in SETTINGS.iter() {
        let Some(Given { origin, values }) = merged.get(&*setting.key) else { continue };
        for value in values {
            if setting.kind != Kind::Switch {
                words.push(format!("{}={value}", setting.long_flag()));
            } else if parse::switch(value).with_context(|| origin.clone())? {
                words.push(setting.long_flag());
            }
        }
    }
    let matches = parser().try_get_matches_from(words).map_err(|error| explain(&error, &merged))?;
    Ok(Settings::from_arg_matches(&matches)?)
}

/// Rewrites clap's error, which would name a flag that was never typed, and would quote the value,
/// even a token.
fn explain(error: &clap::Error, merged: &Layer) -> anyhow::Error {
    let usage = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let flag = usage.split(' ').next().unwrap_or_default();
    let given = merged.get(&*flag.trim_start_matches('-').replace('-', "_"));
    let cause = error.source().map_or_else(|| error.kind().to_string(), ToString::to_string);
    anyhow!("{}: {cause}", given.map_or(flag, |given| &given.origin))
}
