//! Adds what is inside a turn to an agent's work: the to-do list, the subagents with their edits,
//! the tasks in the background, and the agent's descriptions of its commands.

use model::{Pane, SubagentStatus, Timestamp};
use transcript::{Subagents, Summary};
use watch::{Inside, State, Work};

use crate::work::absolute;

pub fn add(
    work: &mut Work,
    pane: &Pane,
    summary: &Summary,
    subagents: &Subagents,
    run_started_at: Option<Timestamp>,
) {
    let absolute = |path: &str| absolute(pane, path);
    if let Some(turn) = &mut work.turn {
        subagents.add_edits(turn);
        turn.files.iter_mut().for_each(|file| file.path = absolute(&file.path));
    }
    work.pending_edits.extend(subagents.running().flat_map(Summary::pending_edits).map(absolute));
    let edits = subagents.summaries().flat_map(|summary| &summary.recent_edits);
    work.recent_edits.extend(edits.map(|(path, at)| (absolute(path), *at)));

    let askers = [summary].into_iter().chain(subagents.running());
    let mut inside = Inside {
        // A team shares one list, so no one member's transcript has all of its changes.
        todos: if pane.team.is_some() { Vec::new() } else { summary.todos() },
        subagents: subagents.list(summary.turn_started_at()),
        open_commands: askers.flat_map(Summary::open_commands).collect(),
        still_running: Vec::new(),
    };
    if summary.outcome().is_some() || !pane.status.is_at_work() {
        let running = inside.subagents.iter().filter(|one| one.status == SubagentStatus::Running);
        inside.still_running.extend(running.map(|subagent| subagent.task.clone()));
    }
    // A shell ends with the run of the agent that started it, and no line says so.
    if let Some(since) = run_started_at.filter(|_| !pane.status.is_at_work()) {
        inside.still_running.extend(summary.running_commands(since));
    }
    work.inside = inside;
}

/// Adds the open commands of the teammate whose prompt the `lead` shows.
pub fn add_askers_commands(work: &mut Work, lead: &Pane, state: &State) {
    let Some(team) = lead.team.as_ref().filter(|team| !team.asker.is_empty()) else { return };
    let asker = state.panes.values().map(|snapshot| &snapshot.pane).find(|pane| {
        pane.lead() == Some(&lead.id)
            && pane.team.as_ref().is_some_and(|of| of.member == team.asker)
    });
    if let Some(askers) = asker.and_then(|pane| state.work(pane)) {
        work.inside.open_commands.extend_from_slice(&askers.inside.open_commands);
    }
}
