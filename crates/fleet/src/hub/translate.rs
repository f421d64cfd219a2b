//! Translates pane ids and times between a member and the hub.

use model::{Pane, PaneId, Timestamp};

/// `%4` on `devbox` is `devbox/%4`.
pub fn on_hub(machine: &str, id: &PaneId) -> PaneId {
    match id.scope() {
        "" => PaneId::new(machine, id.number()),
        scope => PaneId::new(&format!("{machine}/{scope}"), id.number()),
    }
}

/// The reverse of [`on_hub`].
pub fn on_member(id: &PaneId) -> PaneId {
    id.split_machine().map_or_else(|| id.clone(), |(_, own)| own)
}

/// A member's pane as the hub shows it. Its `uid` names the machine too, so that a session's
/// name and a `uid` are enough to find that session in the whole fleet.
pub fn adopt(machine: &str, mut pane: Pane, skew: i64) -> Pane {
    pane.id = on_hub(machine, &pane.id);
    pane.uid = pane.uid.on_machine(machine);
    machine.clone_into(&mut pane.machine);
    let notice = pane.notice.iter_mut().map(|notice| &mut notice.time);
    let events = pane.events.iter_mut().map(|event| &mut event.time);
    let turn =
        pane.last_turn.iter_mut().flat_map(|turn| [&mut turn.started_at, &mut turn.ended_at]);
    let others = notice.chain(events).chain(turn.flatten());
    for time in [&mut pane.since, &mut pane.updated_at].into_iter().chain(others) {
        *time = shift(*time, skew);
    }
    for other in pane.prompt.iter_mut().flat_map(|prompt| &mut prompt.collisions) {
        other.pane_id = on_hub(machine, &other.pane_id);
    }
    if let Some(team) = &mut pane.team {
        team.lead = on_hub(machine, &team.lead);
    }
    pane
}

/// Converts a member's time to the hub's clock. The result is never in the future.
pub fn shift(time: Timestamp, skew: i64) -> Timestamp {
    Timestamp(time.0.saturating_add_signed(skew)).min(Timestamp::now())
}
