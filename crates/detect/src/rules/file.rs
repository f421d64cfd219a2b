//! Reads one file into a set of rules. A profile is a rule file with an `[agent]` table.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use model::Status;
use serde::Deserialize;
use toml::Spanned;

use super::{Agent, Layout, Pattern, Region, Rule, Rules};
use crate::Profile;

/// The newest file format that this program reads. Formats 2 and 3 only added keys.
const FORMAT: u32 = 3;

/// What is wrong with a rule file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{file}, line {line}: {problem}")]
pub struct RulesError {
    pub file: String,
    pub line: usize,
    pub problem: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Builtin,
    /// A user's file. Its patterns are checked at once, and its new rules are tried before the
    /// built-in rules.
    User,
}

#[derive(Deserialize)]
struct Version {
    format: Spanned<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    agent: Option<Spanned<Profile>>,
    #[serde(default)]
    off: Vec<Spanned<String>>,
    #[serde(default)]
    patterns: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    rules: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Spanned<String>,
    #[serde(rename = "in")]
    region: Spanned<Region>,
    #[serde(rename = "match")]
    pattern: Spanned<String>,
    status: Status,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    keep: bool,
}

type Problem = (Range<usize>, String);

pub(super) fn apply(
    rules: &mut Rules,
    name: &str,
    text: &str,
    origin: Origin,
) -> Result<(), RulesError> {
    let text = text.trim_start_matches('\u{feff}');
    merge(rules, text, origin).map_err(|(span, problem)| RulesError {
        file: name.to_owned(),
        line: text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1,
        problem,
    })
}

fn merge(rules: &mut Rules, text: &str, origin: Origin) -> Result<(), Problem> {
    let syntax = |error: toml::de::Error| (error.span().unwrap_or(0..0), error.message().into());
    let Version { format } = toml::from_str(text).map_err(syntax)?;
    if !(1..=FORMAT).contains(format.get_ref()) {
        return Err((format.span(), format!("this version reads only format = 1 to {FORMAT}")));
    }
    let file: File = toml::from_str(text).map_err(syntax)?;

    if let Some(profile) = file.agent {
        let span = profile.span();
        add_agent(rules, profile.into_inner()).map_err(|problem| (span, problem))?;
    }
    for (id, source) in &file.patterns {
        let (group, name) = split(id);
        let slot = rules.group(group).and_then(|(group, _)| group.pattern(name));
        *slot.ok_or_else(|| (source.span(), format!("there is no pattern {id}")))? =
            compile(source, origin)?;
    }
    for id in &file.off {
        if let Some(at) = rules.agents.iter().position(|agent| agent.profile.id == *id.get_ref()) {
            rules.agents.remove(at);
            continue;
        }
        let list = rules.group(split(id.get_ref()).0).map(|(group, _)| group.rules());
        let found = list.and_then(|list| {
            list.iter().position(|rule| rule.id == *id.get_ref()).map(|at| list.remove(at))
        });
        found.ok_or_else(|| (id.span(), format!("there is no rule {}", id.get_ref())))?;
    }
    let mut entries = file.rules;
    if origin == Origin::User {
        entries.reverse();
    }
    entries.into_iter().try_for_each(|entry| add(rules, entry, origin))
}

/// Adds an agent. If the agent is known, this replaces its profile and keeps its patterns and
/// rules.
fn add_agent(rules: &mut Rules, profile: Profile) -> Result<(), String> {
    let id = profile.id.clone();
    if id.is_empty() || !id.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')) {
        return Err("an agent's id is made of small letters, digits and -".to_owned());
    }
    if let Some(known) = rules.agents.iter_mut().find(|agent| agent.profile.id == id) {
        let start = profile.start.clone().or_else(|| known.profile.start.clone());
        known.profile = Arc::new(Profile { start, ..profile });
        return Ok(());
    }
    if rules.group(&id).is_some() {
        return Err(format!("{id} can't be an agent's id, since other rules start with it"));
    }
    let mut layout = match &profile.based_on {
        Some(base) => rules.agent(base).ok_or(format!("there is no agent {base}"))?.layout.clone(),
        None => Layout::default(),
    };
    for rule in &mut layout.rules {
        rule.id = format!("{id}.{}", split(&rule.id).1);
    }
    // Unless the agent's patterns say more, the agent is recognized only by a program that is named
    // like the agent's id.
    (layout.process, layout.signature) = (Pattern::new(&format!("^{id}$")), Pattern::default());
    rules.agents.push(Agent { profile: Arc::new(profile), layout });
    Ok(())
}

fn add(rules: &mut Rules, entry: Entry, origin: Origin) -> Result<(), Problem> {
    let Entry { id, region, pattern, status, reason, keep } = entry;
    let Some((group, regions)) = rules.group(split(id.get_ref()).0) else {
        let problem = "an id starts with program., shell., or an agent's id such as claude.";
        return Err((id.span(), problem.to_owned()));
    };
    if !regions.contains(region.get_ref()) {
        let known = format!("{regions:?}").to_lowercase();
        return Err((region.span(), format!("{} can only be in {known}", id.get_ref())));
    }
    let pattern = compile(&pattern, origin)?;
    let rule =
        Rule { id: id.into_inner(), region: region.into_inner(), pattern, status, reason, keep };
    let list = group.rules();
    match list.iter().position(|old| old.id == rule.id) {
        Some(at) => list[at] = rule,
        None if origin == Origin::User => list.insert(0, rule),
        None => list.push(rule),
    }
    Ok(())
}

fn split(id: &str) -> (&str, &str) {
    id.split_once('.').unwrap_or_default()
}

fn compile(source: &Spanned<String>, origin: Origin) -> Result<Pattern, Problem> {
    match origin {
        Origin::User => Pattern::checked(source.get_ref()).map_err(|error| (source.span(), error)),
        Origin::Builtin => Ok(Pattern::new(source.get_ref())),
    }
}
