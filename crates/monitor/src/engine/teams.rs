//! Writes each pane's place in its team on its sight.

use std::sync::Arc;

use super::Engine;
use crate::{
    redact,
    team::{self, Candidate},
};

impl Engine {
    /// Returns the panes that it changed.
    pub(super) fn gather_teams(&mut self, secrets: &[String]) -> Vec<u32> {
        let candidates: Vec<Candidate> = (self.panes.values())
            .filter_map(|pane| Some((pane.sight.as_deref()?, pane.badge.as_ref())))
            .filter(|(sight, badge)| badge.is_some() || team::is_claude(sight))
            .collect();
        let mut teams = team::find(&candidates, &self.errands.rosters);
        let mut changed = Vec::new();
        for (&number, pane) in &mut self.panes {
            let team = teams.remove(&number);
            let Some(sight) = pane.sight.as_mut().filter(|sight| sight.pane.team != team) else {
                continue;
            };
            let sight = Arc::make_mut(sight);
            let reason = &sight.verdict.reason;
            sight.pane.reason = match team.as_ref().map_or("", |team| &team.asker) {
                "" => reason.clone(),
                asker if reason.starts_with("asks") => format!("{asker} {reason}"),
                asker => format!("{asker}: {reason}"),
            };
            redact::text(&mut sight.pane.reason, secrets);
            sight.pane.team = team;
            changed.push(number);
        }
        changed
    }
}
