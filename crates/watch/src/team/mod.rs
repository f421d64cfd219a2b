//! Finds Claude Code's teams among the panes of one tmux server. Only [`roster`] does I/O.
//!
//! A teammate is recognized by its command line or by its team's file. A lead is recognized by that
//! file or by sharing a window with a teammate. So either source is enough without the other.

mod badge;
pub mod roster;

use std::{collections::BTreeMap, path::PathBuf};

use model::{ChoiceRole, Status, Team, Teammate};

pub use self::badge::Badge;
use self::roster::{Member, Roster};
use crate::PaneSnapshot;

/// What Claude Code calls a lead.
const LEAD: &str = "team-lead";

/// A team has the first of these statuses that any member has. So a team is not done while any
/// member works.
const URGENCY: [Status; 5] =
    [Status::Waiting, Status::Failed, Status::Running, Status::Done, Status::Idle];

/// A pane that runs Claude Code, with a badge if the pane is a teammate.
pub type Candidate<'a> = (&'a PaneSnapshot, Option<&'a Badge>);

/// The processes that may lead a team, each with the folder that its team's files would be in.
pub fn possible_leads(snapshot: &PaneSnapshot) -> impl Iterator<Item = (PathBuf, u32)> {
    pids(snapshot).filter_map(|pid| Some((snapshot.evidence.agent_folder.clone()?, pid)))
}

fn pids(snapshot: &PaneSnapshot) -> impl Iterator<Item = u32> {
    let job = snapshot.evidence.foreground.iter().filter(|_| forms_teams(snapshot));
    job.flat_map(|job| &job.processes).map(|process| process.pid)
}

pub fn forms_teams(snapshot: &PaneSnapshot) -> bool {
    snapshot.verdict.agent.as_ref().is_some_and(|agent| agent.teams)
}

/// Each member's place in its team, by its pane's number.
pub fn find(panes: &[Candidate], rosters: &[Roster]) -> BTreeMap<u32, Team> {
    let badges = panes.iter().filter_map(|(_, badge)| Some(badge.as_ref()?.team.as_str()));
    let mut teams: BTreeMap<&str, Option<&Roster>> = badges.map(|name| (name, None)).collect();
    teams.extend(rosters.iter().map(|roster| (roster.name.as_str(), Some(roster))));
    teams
        .into_iter()
        .filter_map(|(name, roster)| find_members(name, roster, panes))
        .flatten()
        .collect()
}

fn find_members(
    name: &str,
    roster: Option<&Roster>,
    panes: &[Candidate],
) -> Option<Vec<(u32, Team)>> {
    let mut mates: Vec<(&PaneSnapshot, Badge)> = (panes.iter())
        .filter_map(|&(snapshot, badge)| {
            Some((snapshot, badge.filter(|badge| badge.team == name)?.clone()))
        })
        .collect();
    let plain = || panes.iter().filter(|(_, badge)| badge.is_none()).map(|&(snapshot, _)| snapshot);
    let lead = plain().find(|snapshot| match roster {
        Some(roster) => pids(snapshot).any(|pid| pid == roster.lead_process.pid),
        None => mates.iter().any(|(mate, _)| same_window(mate, snapshot)),
    })?;

    let members = || roster.into_iter().flat_map(|roster| &roster.members);
    for snapshot in
        plain().filter(|other| other.pane.id != lead.pane.id && same_window(other, lead))
    {
        let id = format!("%{}", snapshot.state.number);
        mates.extend(members().find(|member| member.tmux_pane_id == id).map(|member| {
            let Teammate { name: member, color, .. } = teammate(member, lead);
            (snapshot, Badge { team: name.to_owned(), name: member, color })
        }));
    }
    let mut in_process: Vec<_> = members()
        .filter(|member| member.tmux_pane_id == "in-process")
        .map(|member| teammate(member, lead))
        .collect();
    if mates.is_empty() && in_process.is_empty() {
        return None;
    }
    let names =
        mates.iter().map(|(_, badge)| &badge.name).chain(in_process.iter().map(|mate| &mate.name));
    let asker = named_asker(lead, names).or_else(|| sole_asker(lead, &mates)).unwrap_or_default();
    for mate in in_process.iter_mut().filter(|mate| mate.name == asker) {
        mate.status = Some(Status::Waiting);
    }

    let place = |snapshot: &PaneSnapshot, member: &str, color: &str| Team {
        name: name.to_owned(),
        member: member.to_owned(),
        lead: lead.pane.id.clone(),
        color: color.to_owned(),
        corner: same_window(snapshot, lead).then_some(snapshot.state.corner),
        status: None,
        in_process: Vec::new(),
        asker: String::new(),
        tasks: None,
    };
    let statuses = mates.iter().map(|(mate, _)| mate.pane.status).chain([lead.pane.status]);
    let statuses: Vec<_> = statuses.chain(in_process.iter().flat_map(|mate| mate.status)).collect();
    let status = URGENCY.into_iter().find(|status| statuses.contains(status));
    let tasks = roster.and_then(|roster| roster.tasks);
    let leads =
        (lead.state.number, Team { status, in_process, asker, tasks, ..place(lead, LEAD, "") });
    let follows = |(snapshot, badge): &(&PaneSnapshot, Badge)| {
        (snapshot.state.number, place(snapshot, &badge.name, &badge.color))
    };
    Some(mates.iter().map(follows).chain([leads]).collect())
}

/// Describes a member of the roster. The status is read from the lead's screen, which lists the
/// teammates that run inside the lead under the input box, as `◯ builder  …  idle`.
fn teammate(member: &Member, lead: &PaneSnapshot) -> Teammate {
    let rows = lead.evidence.screen.rows.iter().rev().map(|row| row.text());
    let listed = rows.take_while(|row| !row.starts_with('─')).find_map(|row| {
        let words: Vec<&str> = row.trim_start_matches([' ', '❯']).split_whitespace().collect();
        let [mark, name, .., last] = words[..] else { return None };
        let status = if last == "idle" { Status::Idle } else { Status::Running };
        (matches!(mark, "◯" | "●") && name == member.name).then_some(status)
    });
    Teammate {
        name: member.name.replace(char::is_control, " "),
        color: member.color.clone().unwrap_or_default(),
        status: listed,
    }
}

fn same_window(first: &PaneSnapshot, second: &PaneSnapshot) -> bool {
    let window = |snapshot: &PaneSnapshot| {
        (snapshot.places[0].session_number, snapshot.places[0].window_index)
    };
    window(first) == window(second)
}

/// The teammate that the lead's permission dialog names. The dialog's first row ends in
/// `· from the builder agent`, or wraps after the name.
fn named_asker<'a>(
    lead: &PaneSnapshot,
    mut names: impl Iterator<Item = &'a String>,
) -> Option<String> {
    lead.pane.prompt.as_ref()?;
    let rows: Vec<String> = lead.evidence.screen.rows.iter().map(|row| row.text()).collect();
    let titles = rows.windows(2).filter(|pair| pair[0].starts_with("────"));
    let (_, rest) = titles.rev().find_map(|pair| pair[1].split_once("· from the "))?;
    names.find(|name| rest.split(' ').next() == Some(name.as_str())).cloned()
}

/// The teammate whose question the lead shows, if exactly one teammate is waiting. A question does
/// not name the teammate that asks, but that teammate's pane shows that it waits for the lead.
fn sole_asker(lead: &PaneSnapshot, mates: &[(&PaneSnapshot, Badge)]) -> Option<String> {
    let options = &lead.pane.prompt.as_ref()?.options;
    let is_question = options.iter().all(|option| option.role != ChoiceRole::Allow);
    let waits =
        |mate: &PaneSnapshot| mate.pane.status == Status::Waiting && mate.pane.prompt.is_none();
    let mut waiting = mates.iter().filter(|(mate, _)| waits(mate));
    let (_, badge) = waiting.next()?;
    (is_question && waiting.next().is_none()).then(|| badge.name.clone())
}
