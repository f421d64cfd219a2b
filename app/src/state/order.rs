//! Which panes the list shows, and in what order.

use std::time::Duration;

use leptos::prelude::*;
use model::{Pane, Status, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Entry, LiveBoard};

/// Longer than a build stays silent, and than it takes to come back for a result.
const QUIET_AFTER: Duration = Duration::from_secs(60 * 60);

/// What the counts, the search box and the choice of machine have narrowed the list to.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub status: Option<Status>,
    pub search: String,
    pub machine: Option<String>,
}

/// A part of the list, under one heading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    NeedsYou,
    Active,
    /// One row each.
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

/// Where a pane sorts: its group, its rank there, and a time among equals.
fn place(status: Status, question: bool, since: Timestamp, silence: Duration) -> (Group, u8, u64) {
    let (oldest_first, newest_first) = (since.0, u64::MAX - since.0);
    match status {
        // A new prompt goes below the others, and so moves no button.
        Status::Waiting => (Group::NeedsYou, 0, oldest_first),
        Status::Done if question => (Group::NeedsYou, 1, oldest_first),
        Status::Failed => (Group::NeedsYou, 2, newest_first),
        Status::Done if silence < QUIET_AFTER => (Group::Active, 0, newest_first),
        Status::Running if silence < QUIET_AFTER => (Group::Active, 1, 0),
        // By the hour, so that rows don't change places with every key pressed at the desk.
        _ => (Group::Quiet, 0, silence.as_secs() / 3600),
    }
}

/// The status that a pane sorts by. An idle one keeps its card while that has more to show than a row.
fn rank(pane: &Pane, since_notice: Duration) -> Status {
    let has_more = pane.team.is_some() || pane.progress.is_some() || since_notice < QUIET_AFTER;
    match pane.standing() {
        Status::Idle if has_more => Status::Running,
        status => status,
    }
}

/// Whether each of `words`, in lower case, stands somewhere on the pane's card or page.
fn mentions(pane: &Pane, preview: &[String], words: &[&str]) -> bool {
    let fields = [&pane.target, &pane.window_name, &pane.command, &pane.path, &pane.title];
    let mut text = pane.agent.map_or("", |agent| agent.name()).to_owned();
    let more = pane.team.iter().map(|it| &it.member).chain(pane.git.iter().map(|it| &it.branch));
    for part in
        fields.into_iter().chain(more).chain([&pane.reason]).chain(&pane.tags).chain(preview)
    {
        text.extend(["\n", part]);
    }
    let text = lower_case(&text);
    words.iter().all(|word| text.contains(word))
}

/// The browser has Unicode's tables already, which would be 7 KB of the wasm.
fn lower_case(text: &str) -> String {
    match cfg!(feature = "hydrate") {
        true => web_sys::js_sys::JsString::from(text).to_lower_case().into(),
        false => text.to_lowercase(),
    }
}

/// The panes that pass `filter`, those that need a person first.
pub fn list(board: LiveBoard, filter: &Filter) -> Vec<(Group, Entry)> {
    let now = board.now.get();
    let search = lower_case(&filter.search);
    let words: Vec<_> = search.split_whitespace().collect();
    let found = |entry: &Entry| {
        let pane = entry.pane.read_untracked();
        let is_tag = |tag: &str| pane.tags.iter().any(|it| it == tag);
        words.is_empty()
            || filter.search.strip_prefix('#').is_some_and(is_tag)
            || mentions(&pane, &entry.activity.read().preview, &words)
    };
    let mut placed = Vec::new();
    board.tally.track();
    for entry in board.entries.get_untracked() {
        let pane = entry.pane.read_untracked();
        // A teammate is on its lead's card, unless only it is found.
        let is_folded = || pane.lead().and_then(|id| board.find(id)).is_some_and(|it| found(&it));
        let passes = filter.status.is_none_or(|status| status == pane.standing())
            && filter.machine.as_ref().is_none_or(|machine| *machine == pane.machine)
            && found(&entry)
            && !untrack(is_folded);
        if passes {
            // Untracked: output alone must not sort the list again. The clock's next tick does.
            let noticed = pane.notice.as_ref().map(|notice| notice.time).unwrap_or_default();
            let silence = now.since(entry.activity.read_untracked().at.max(noticed));
            let place = place(rank(&pane, now.since(noticed)), pane.question, pane.since, silence);
            placed.push(((place, pane.session.clone(), placed.len()), entry));
        }
    }
    placed.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    placed.into_iter().map(|((place, ..), entry)| (place.0, entry)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    #[test]
    fn panes_that_need_a_person_come_first() {
        let at = |status, question| place(status, question, Timestamp(5), Duration::ZERO);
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
        let group = |status, question| place(status, question, Timestamp(5), DAY).0;
        assert_eq!(group(Status::Running, false), Group::Quiet);
        assert_eq!(group(Status::Done, false), Group::Quiet);
        assert_eq!(group(Status::Done, true), Group::NeedsYou);
        assert_eq!(group(Status::Failed, false), Group::NeedsYou);
    }

    #[test]
    fn a_new_prompt_goes_below_older_ones() {
        let since = |time| place(Status::Waiting, false, Timestamp(time), Duration::ZERO);
        assert!(since(1) < since(2));
    }
}
