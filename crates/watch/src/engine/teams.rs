//! Adds each pane's team membership to its snapshot.

use std::sync::Arc;

use super::Engine;
use crate::{
    Secrets, redact,
    team::{self, Candidate},
};

impl Engine {
    /// Works out the teams again, and returns the numbers of the panes whose team has changed.
    pub(super) fn update_teams(&mut self, secrets: &Secrets) -> Vec<u32> {
        let candidates: Vec<Candidate> = (self.panes.values())
            .filter_map(|pane| Some((pane.snapshot.as_deref()?, pane.badge.as_ref())))
            .filter(|(snapshot, badge)| badge.is_some() || team::forms_teams(snapshot))
            .collect();
        let mut teams = team::find(&candidates, &self.jobs.rosters);
        let mut changed = Vec::new();
        for (&number, pane) in &mut self.panes {
            let team = teams.remove(&number);
            let Some(snapshot) =
                pane.snapshot.as_mut().filter(|snapshot| snapshot.pane.team != team)
            else {
                continue;
            };
            let snapshot = Arc::make_mut(snapshot);
            let reason = &snapshot.verdict.reason;
            snapshot.pane.reason = match team.as_ref().map_or("", |team| &team.asker) {
                "" => reason.clone(),
                asker if reason.starts_with("asks") => format!("{asker} {reason}"),
                asker => format!("{asker}: {reason}"),
            };
            redact::text(&mut snapshot.pane.reason, secrets);
            snapshot.pane.team = team;
            changed.push(number);
        }
        changed
    }
}
