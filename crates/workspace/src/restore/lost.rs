//! Distinguishes the agents that were lost with their tmux server from the agents that were closed,
//! and says how each lost agent would be started again.

use std::{collections::HashSet, path::Path, time::Duration};

use futures_util::future::try_join_all;
use launch::agent;
use model::{LostAgent, PaneUid, Refusal, Restorable, Timestamp};
use tmux::ServerId;
use watch::{Config, Watcher};

use super::sameness::Expected;
use crate::{
    records::{self, Record, not_restorable},
    resume,
};

/// How much the start time that tmux reports may differ from the start time of its process. Both
/// are in whole seconds.
const START_TOLERANCE: Duration = Duration::from_secs(3);

/// Marks each record whose tmux server is gone as lost, and forgets the records in `ended` whose
/// server is still running. Returns the records for which tmux could not settle the question.
pub async fn settle(
    watcher: &Watcher,
    ended: &HashSet<PaneUid>,
) -> Result<HashSet<PaneUid>, Refusal> {
    let mut open = records::read(watcher)?;
    open.retain(|record| record.lost_at.is_none());
    let (mut lost, mut closed, mut undecided) = (HashSet::new(), HashSet::new(), HashSet::new());
    for engine in watcher.engines() {
        let socket = records::socket_name(engine.tmux.socket());
        let own: Vec<&Record> = open.iter().filter(|record| record.socket == socket).collect();
        if own.is_empty() {
            continue;
        }
        let listed = watcher.list_panes(engine).await;
        for record in own {
            let server = record.server();
            let set = match &listed {
                Err(_) => &mut undecided,
                // A tmux server without panes is about to exit.
                Ok(Some(panes)) if panes.is_empty() => &mut lost,
                Ok(Some(panes)) if panes[0].state.server == server => &mut closed,
                // The server's socket may only have been deleted, or be in another `TMUX_TMPDIR`.
                Ok(_) if is_running(watcher, server).await? => &mut undecided,
                Ok(_) => &mut lost,
            };
            set.insert(record.id.clone());
        }
    }
    closed.retain(|id| ended.contains(id));
    if !lost.is_empty() || !closed.is_empty() {
        records::update(watcher, |records| {
            // An agent that was lost again while it was starting is offered once.
            let is_replaced =
                |record: &Record| record.restored_in.as_ref().is_some_and(|id| lost.contains(id));
            records.retain(|record| !closed.contains(&record.id) && !is_replaced(record));
            for record in records.iter_mut().filter(|record| lost.contains(&record.id)) {
                record.lost_at.get_or_insert_with(Timestamp::now);
            }
        })?;
    }
    Ok(undecided)
}

async fn is_running(
    watcher: &Watcher,
    ServerId { pid, started }: ServerId,
) -> Result<bool, Refusal> {
    let config = watcher.config().clone();
    disk::read(format!("the files of process {pid}"), move || {
        let started = Timestamp(started.saturating_mul(1000));
        let is_same =
            |time: Timestamp| time.since(started).max(started.since(time)) <= START_TOLERANCE;
        // A process that has ended keeps its start time until it is collected, but no environment.
        probe::started_at(config.system(), pid).is_some_and(|time| is_same(time.into()))
            && probe::variables(config.system(), pid, &[]).is_some()
    })
    .await
}

/// This machine's agents that can be restored now.
pub async fn list(watcher: &Watcher) -> Result<Restorable, Refusal> {
    settle(watcher, &HashSet::new()).await?;
    let mut records = records::read(watcher)?;
    records.retain(|record| record.is_offered(watcher));
    let conversations = records
        .iter()
        .filter(|record| record.conversation.is_some())
        .map(|record| (record.folder.clone(), record.conversation.clone()));
    let mut titles = resume::titles(watcher, conversations.collect()).await.into_iter();
    let all = records.into_iter().map(|record| {
        let task = record.conversation.as_ref().and_then(|_| titles.next()?);
        describe(watcher.config(), record, task)
    });
    Ok(Restorable { sessions: try_join_all(all.collect::<Vec<_>>()).await? })
}

/// The command that starts a record's agent again. `variables` are the arguments for `env`, which
/// comes first.
pub fn command(
    config: &Config,
    record: &Record,
    variables: &[String],
    program: &str,
) -> Result<Vec<String>, Refusal> {
    let start = record.profile(config)?.start.as_ref().ok_or_else(not_restorable)?;
    Ok(agent::command(start, variables, program, record.conversation.as_deref(), &record.arguments))
}

/// Why a record's folder can't be used.
pub async fn folder_problem(config: &Config, record: &Record) -> Option<String> {
    let what = match disk::look_at(&record.folder, Path::is_dir).await {
        Ok(true) => return None,
        Ok(false) => "is missing",
        Err(_) => "does not answer",
    };
    Some(format!("its folder {} {what}", config.folders().shorten(&record.folder)))
}

async fn describe(
    config: &Config,
    record: Record,
    task: Option<String>,
) -> Result<LostAgent, Refusal> {
    let (folder_problem, expected) =
        tokio::join!(folder_problem(config, &record), record.expected_variables(config));
    let Expected { variables, difference } = expected?;
    let (profile, variables) = (record.profile(config)?, record.variables.to_set(&variables));
    let command = command(config, &record, &variables, profile.program())?;
    let conversation =
        record.conversation.clone().filter(|id| command.iter().any(|word| word.contains(id)));
    let attach = profile.start.as_ref().and_then(|start| start.attach.as_ref());
    let attaches = attach.is_some() && record.arguments.first() == attach;
    let notes = [
        (attaches, "It opens its background session again, with that session's own settings."),
        (
            conversation.is_none() && !attaches,
            "It has no conversation to go back to, so it starts a new one.",
        ),
        (
            record.reduced,
            "Part of how it was started is not remembered, so it gets its strictest mode.",
        ),
    ];
    let difference = record
        .doubt
        .or(difference)
        .or(record.difference.map(|how| format!("at the last try, {how}")));
    Ok(LostAgent {
        machine: config.machine.clone(),
        path: config.folders().shorten(&record.folder),
        can_force: folder_problem.is_none() && difference.is_some(),
        problem: folder_problem.or(difference),
        skips_permissions: agent::skips_permissions(profile, &command),
        command: agent::shown(&command),
        notes: notes
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note.to_owned())
            .collect(),
        conversation,
        task,
        agent_name: profile.name.clone(),
        id: record.id.to_string(),
        session: record.session,
        tags: [record.tags, record.session_tags].concat(),
        agent: record.agent,
    })
}
