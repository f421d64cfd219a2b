//! Which panes the list shows, and in what order.

use std::time::Duration;

use leptos::prelude::*;
use model::{Pane, Status, Timestamp};

use super::{
    Entry, LiveBoard,
    search::{lower_case, mentions},
};
use crate::urls::{QueryString, with_query};

/// A pane counts as quiet after this long without output. It is longer than a build stays silent,
/// and longer than a person takes to come back for a result.
const QUIET_AFTER: Duration = Duration::from_secs(60 * 60);

/// What the counts, the search box and the choice of machine have narrowed the list to.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    pub status: Option<Status>,
    pub search: String,
    pub machine: Option<String>,
    /// Whether the list is grouped by repository, and not by how urgently panes need a person.
    pub by_repository: bool,
}

impl Filter {
    pub fn from_query(query: &QueryString) -> Self {
        Self {
            status: query.get("status").and_then(|status| status.parse().ok()),
            search: query.get("q").unwrap_or_default(),
            machine: query.get("machine"),
            by_repository: query.get("group").is_some_and(|group| group == "repository"),
        }
    }

    /// The address of the dashboard with this filter.
    pub fn address(&self) -> String {
        let status = self.status.map_or("", Status::as_str);
        let machine = self.machine.as_deref().unwrap_or_default();
        let group = if self.by_repository { "repository" } else { "" };
        with_query(
            "/",
            &[("status", status), ("q", &self.search), ("machine", machine), ("group", group)],
        )
    }
}

/// A part of the list, under one heading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    NeedsYou,
    Active,
    /// Panes where nothing is happening.
    Quiet,
}

impl Group {
    pub fn heading(self) -> &'static str {
        match self {
            Self::NeedsYou => "Needs you",
            Self::Active => "Active",
            Self::Quiet => "Quiet",
        }
    }
}

/// Where a pane sorts: its group, its rank there, and a time that orders panes of equal rank.
fn sort_key(
    status: Status,
    question: bool,
    since: Timestamp,
    silence: Duration,
) -> (Group, u8, u64) {
    let (oldest_first, newest_first) = (since.0, u64::MAX - since.0);
    match status {
        // A new prompt goes below the others, and so moves no button.
        Status::Waiting => (Group::NeedsYou, 0, oldest_first),
        Status::Done if question => (Group::NeedsYou, 1, oldest_first),
        Status::Failed => (Group::NeedsYou, 2, newest_first),
        Status::Done if silence < QUIET_AFTER => (Group::Active, 0, newest_first),
        Status::Running if silence < QUIET_AFTER => (Group::Active, 1, 0),
        // Quiet panes sort by the hour, so that rows don't change places with every key pressed at
        // the desk.
        _ => (Group::Quiet, 0, silence.as_secs() / 3600),
    }
}

/// The status that a pane sorts by. An idle pane counts as active while it has more to show than
/// its last line.
fn sort_status(pane: &Pane, since_notice: Duration) -> Status {
    let has_more = pane.team.is_some()
        || pane.progress.is_some()
        || !pane.scheduled.is_empty()
        || since_notice < QUIET_AFTER;
    match pane.team_status() {
        Status::Idle if has_more => Status::Running,
        status => status,
    }
}

/// The heading that a pane stands under when the list is grouped by repository.
pub fn repository_heading(pane: &Pane) -> &str {
    if pane.git.is_some() { pane.project() } else { "No repository" }
}

/// The panes that pass `filter`, those that need a person first.
pub fn list(board: LiveBoard, filter: &Filter) -> Vec<(Group, Entry)> {
    let now = board.now.get();
    let search = lower_case(&filter.search);
    let words: Vec<_> = search.split_whitespace().collect();
    let found = |entry: &Entry| {
        let pane = entry.pane.read_untracked();
        let is_tag = |tag: &str| pane.tags.iter().any(|own| own == tag);
        words.is_empty()
            || filter.search.strip_prefix('#').is_some_and(is_tag)
            || mentions(&pane, &entry.activity.read().preview, &words)
    };
    let mut placed = Vec::new();
    board.recount.track();
    let entries = board.entries.get_untracked();
    // A teammate's scheduled replies are in its lead's row.
    let lead_if_scheduled = |entry: &Entry| {
        let pane = entry.pane.read_untracked();
        pane.lead().filter(|_| !pane.scheduled.is_empty()).cloned()
    };
    let leads: Vec<_> = entries.iter().filter_map(lead_if_scheduled).collect();
    for entry in entries {
        let pane = entry.pane.read_untracked();
        // A teammate is shown in its lead's row, unless the search finds the teammate and not the
        // lead.
        let is_folded =
            || pane.lead().and_then(|id| board.find(id)).is_some_and(|lead| found(&lead));
        let passes = filter.status.is_none_or(|status| status == pane.team_status())
            && filter.machine.as_ref().is_none_or(|machine| *machine == pane.machine)
            && found(&entry)
            && !untrack(is_folded);
        if passes {
            // The activity is read untracked, so that output alone does not sort the list again.
            // The clock's next tick does.
            let noticed = pane.notice.as_ref().map(|notice| notice.time).unwrap_or_default();
            let stays_active =
                pane.unread || !pane.scheduled.is_empty() || leads.contains(&pane.id);
            let heard =
                if stays_active { now } else { entry.activity.read_untracked().at.max(noticed) };
            let silence = now.since(heard);
            let place = sort_key(
                sort_status(&pane, now.since(noticed)),
                pane.question,
                pane.since,
                silence,
            );
            // Repositories are sorted by name, so that none moves when one of its panes changes.
            let repository = (filter.by_repository)
                .then(|| (pane.git.is_none(), repository_heading(&pane).to_owned()));
            placed.push(((repository, place, pane.session.clone(), placed.len()), entry));
        }
    }
    placed.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    placed.into_iter().map(|((_, place, ..), entry)| (place.0, entry)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    #[test]
    fn panes_that_need_a_person_come_first() {
        let at = |status, question| sort_key(status, question, Timestamp(5), Duration::ZERO);
        let order = [
            at(Status::Waiting, false),
            at(Status::Done, true),
            at(Status::Failed, false),
            at(Status::Done, false),
            at(Status::Running, false),
            at(Status::Idle, false),
        ];
        assert!(order.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn silence_collapses_a_pane_unless_it_needs_a_person() {
        let group = |status, question| sort_key(status, question, Timestamp(5), DAY).0;
        assert_eq!(group(Status::Running, false), Group::Quiet);
        assert_eq!(group(Status::Done, false), Group::Quiet);
        assert_eq!(group(Status::Done, true), Group::NeedsYou);
        assert_eq!(group(Status::Failed, false), Group::NeedsYou);
    }

    #[test]
    fn a_new_prompt_goes_below_older_ones() {
        let since = |time| sort_key(Status::Waiting, false, Timestamp(time), Duration::ZERO);
        assert!(since(1) < since(2));
    }
}
