//! Finds each setting's text, and remembers where it came from so that an error can say.

use std::{collections::HashMap, env, path::Path};

use anyhow::{Context, Result, anyhow};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::{SETTINGS, file};

/// A setting's key in the file, its kind, and its help.
pub struct Setting(pub &'static str, pub Kind, pub &'static str);

/// What a setting takes, with the name that `--help` gives its value.
pub enum Kind {
    One(&'static str),
    /// Separated by commas, or an array in the file.
    List(&'static str),
    Switch,
}

/// What was given for one setting.
#[derive(Clone)]
pub struct Given {
    /// Such as `--port`, or a file and line.
    pub origin: String,
    pub values: Vec<String>,
}

impl Given {
    /// A setting as one piece of text, unless that is blank.
    pub fn from_text(setting: &Setting, origin: String, text: &str) -> Option<Self> {
        let parts = match setting.1 {
            Kind::List(_) => split_list(text),
            _ => vec![text],
        };
        let values: Vec<String> = parts
            .into_iter()
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect();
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
pub struct Flags(HashMap<&'static str, Given>);

impl Flags {
    /// These flags, and those of `others` that they don't repeat.
    pub fn or(self, others: &Self) -> Self {
        Self(others.0.clone().into_iter().chain(self.0).collect())
    }

    /// The variables that mean the same as these flags and the settings in our own environment.
    pub fn as_variables(&self) -> impl Iterator<Item = (String, String)> {
        SETTINGS.iter().filter_map(|Setting(key, ..)| {
            let flagged = self.0.get(key).map(|given| given.values.join(","));
            Some((variable(key), flagged.or_else(|| env::var(variable(key)).ok())?))
        })
    }
}

fn flag(key: &str) -> String {
    key.replace('_', "-")
}

fn variable(key: &str) -> String {
    format!("AGENT_MONITOR_{}", key.to_uppercase())
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(SETTINGS.iter().map(|Setting(key, kind, help)| {
            let argument = Arg::new(key).long(flag(key)).help(help).help_heading(
                "Settings (each is also an AGENT_MONITOR_* variable, and a key in config.toml)",
            );
            match kind {
                Kind::One(name) => argument.value_name(name),
                Kind::List(name) => argument.value_name(name).action(ArgAction::Append),
                Kind::Switch => argument
                    .value_name("1|0")
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("1"),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &Setting| {
            let text =
                matches.get_many::<String>(setting.0)?.cloned().collect::<Vec<_>>().join(",");
            Some((setting.0, Given::from_text(setting, format!("--{}", flag(setting.0)), &text)?))
        };
        Ok(Self(SETTINGS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?.or(self);
        Ok(())
    }
}

/// The winning source of every setting that has one.
pub struct Sources(HashMap<&'static str, Given>);

impl Sources {
    pub fn gather(flags: &Flags, config_file: &Path) -> Result<Self> {
        let mut all = file::read(config_file)?;
        for setting in SETTINGS {
            let name = variable(setting.0);
            let text = env::var_os(&name)
                .unwrap_or_default()
                .into_string()
                .map_err(|_| anyhow!("{name} is not UTF-8"))?;
            all.extend(Given::from_text(setting, name, &text).map(|given| (setting.0, given)));
        }
        all.extend(flags.0.clone());
        Ok(Self(all))
    }

    pub fn one<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        Ok(self.list(key, parse)?.pop())
    }

    pub fn list<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        let Some(Given { origin, values }) = self.0.get(key) else { return Ok(Vec::new()) };
        values.iter().map(|value| parse(value).with_context(|| origin.clone())).collect()
    }
}
