//! Tells the agents that were lost with their tmux server from those that were closed, and says
//! how each lost one would be started again.

use std::{collections::HashSet, time::Duration};

use launch::agent;
use model::{LostAgent, PaneUid, Refusal, Restorable, Timestamp};
use tmux::ServerId;

use super::{
    listing, not_restorable,
    records::{self, Record},
};
use crate::{Config, Monitor, probe, query::blocking};

/// How far tmux's own start time may be from its process's. Both are in whole seconds.
const START_TOLERANCE: Duration = Duration::from_secs(3);

/// Marks each record whose tmux server is gone as lost, and forgets those of `ended` whose server
/// is still there. Returns those about which that could not be found out.
pub async fn settle(
    monitor: &Monitor,
    ended: &HashSet<PaneUid>,
) -> Result<HashSet<PaneUid>, Refusal> {
    let mut open = records::read(monitor)?;
    open.retain(|record| record.lost_at.is_none());
    let (mut lost, mut closed, mut undecided) = (HashSet::new(), HashSet::new(), HashSet::new());
    for engine in &monitor.0.engines {
        let socket = records::socket_name(engine.tmux.socket());
        let own: Vec<&Record> = open.iter().filter(|record| record.socket == socket).collect();
        if own.is_empty() {
            continue;
        }
        let listed = listing(monitor, engine).await;
        for record in own {
            let server = record.server();
            let set = match &listed {
                Err(_) => &mut undecided,
                // A server without panes is on its way out.
                Ok(Some(panes)) if panes.is_empty() => &mut lost,
                Ok(Some(panes)) if panes[0].state.server == server => &mut closed,
                // Its socket may only have been deleted, or be in another `TMUX_TMPDIR`.
                Ok(_) if is_running(monitor, server).await? => &mut undecided,
                Ok(_) => &mut lost,
            };
            set.insert(record.id.clone());
        }
    }
    closed.retain(|id| ended.contains(id));
    if !lost.is_empty() || !closed.is_empty() {
        records::update(monitor, |records| {
            records.retain(|record| !closed.contains(&record.id));
            for record in records.iter_mut().filter(|record| lost.contains(&record.id)) {
                record.lost_at.get_or_insert_with(Timestamp::now);
            }
        })?;
    }
    Ok(undecided)
}

async fn is_running(
    monitor: &Monitor,
    ServerId { pid, started }: ServerId,
) -> Result<bool, Refusal> {
    let config = monitor.0.config.clone();
    blocking(move || {
        let started = Timestamp(started.saturating_mul(1000));
        let is_same =
            |time: Timestamp| time.since(started).max(started.since(time)) <= START_TOLERANCE;
        // A process that has ended keeps its start time until it is collected, but no environment.
        Ok(probe::started_at(&config, pid).is_some_and(|time| is_same(time.into()))
            && probe::variables(&config, pid, &[]).is_some())
    })
    .await
}

/// This machine's agents that can be restored now.
pub async fn list(monitor: &Monitor) -> Result<Restorable, Refusal> {
    settle(monitor, &HashSet::new()).await?;
    let mut records = records::read(monitor)?;
    records.retain(|record| record.is_offered(monitor));
    let config = monitor.0.config.clone();
    let describe_all =
        move || records.into_iter().map(|record| describe(&config, record)).collect();
    Ok(Restorable { sessions: blocking(describe_all).await? })
}

/// The words that start a record's agent again. It reads the disk.
pub fn command(config: &Config, record: &Record) -> Result<Vec<String>, Refusal> {
    let profile = config
        .rules
        .profiles()
        .find(|profile| profile.id == record.agent)
        .ok_or_else(not_restorable)?;
    let start = profile.start.as_ref().ok_or_else(not_restorable)?;
    let path = record
        .program
        .as_ref()
        .filter(|path| path.is_file() && !agent::is_installed(profile.program(), &config.home));
    let program = path.and_then(|path| path.to_str()).unwrap_or(profile.program());
    Ok(agent::command(
        start,
        &record.variables,
        program,
        record.conversation.as_deref(),
        &record.arguments,
    ))
}

/// Why a record can't be restored now. It reads the disk.
pub fn problem(config: &Config, record: &Record) -> Option<String> {
    (!record.folder.is_dir())
        .then(|| format!("its folder {} is missing", config.folders().shorten(&record.folder)))
}

fn describe(config: &Config, record: Record) -> Result<LostAgent, Refusal> {
    let command = command(config, &record)?;
    let conversation =
        record.conversation.clone().filter(|id| command.iter().any(|word| word.contains(id)));
    let notes = [
        (conversation.is_none(), "It has no conversation to go back to, so it starts a new one."),
        (
            record.reduced,
            "Part of how it was started is not remembered, so it gets its strictest mode.",
        ),
    ];
    Ok(LostAgent {
        machine: config.machine.clone(),
        path: config.folders().shorten(&record.folder),
        problem: problem(config, &record),
        skips_permissions: config.rules.profiles().any(|it| agent::skips_permissions(it, &command)),
        command: agent::shown(&command),
        notes: notes
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note.to_owned())
            .collect(),
        conversation,
        id: record.id.to_string(),
        session: record.session,
        tags: [record.tags, record.session_tags].concat(),
        agent: record.agent,
    })
}
