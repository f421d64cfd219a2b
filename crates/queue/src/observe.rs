//! Works out from the state which agent a message is for, and what that agent is doing.

use model::{CurrentConversation, Pane, Status};
use watch::{State, Watcher};
use workspace::records;

use crate::{
    decide::PaneCondition,
    file::{FirstTarget, Recipient, Record, socket_name},
};

pub fn condition(
    watcher: &Watcher,
    state: &State,
    record: &Record,
    pane: Option<&Pane>,
) -> PaneCondition {
    let recipient = &record.recipient;
    let is_reachable = match &recipient.socket {
        Some(name) => watcher.config().scoped_sockets().iter().any(|(scope, socket)| {
            socket_name(socket) == *name && !state.trouble.contains_key(scope)
        }),
        None => state.remotes.get(&recipient.machine).is_some_and(|remote| remote.machine.online),
    };
    match pane {
        _ if !is_reachable => PaneCondition::Unreachable,
        Some(pane) if let Some(target) = record.first => first_condition(target, record, pane),
        Some(pane) if Some(&pane.job) != recipient.job.as_ref() => PaneCondition::Replaced,
        Some(pane) if pane.status.is_at_work() => PaneCondition::Working,
        Some(_) => PaneCondition::Resting,
        // A restored agent is recognised by its conversation, so a reply without a conversation
        // can't wait for a restore.
        None if recipient.conversation.0.is_none() => PaneCondition::Missing,
        None => match recipient.uid.split_machine() {
            Some((machine, id)) => {
                let member = state.remotes.get(machine);
                let is_offered =
                    member.is_some_and(|member| member.restorable.contains_key(id.as_str()));
                if is_offered { PaneCondition::Lost } else { PaneCondition::Missing }
            }
            None => {
                let agents = records::read(watcher).unwrap_or_default();
                match agents.iter().find(|agent| agent.id == recipient.uid) {
                    Some(agent) if agent.lost_at.is_some() => PaneCondition::Lost,
                    // The recorder has not yet found out whether the pane was closed or its tmux
                    // server has gone.
                    Some(_) => PaneCondition::Unreachable,
                    None => PaneCondition::Missing,
                }
            }
        },
    }
}

/// Returns the record with an updated recipient, if the state shows more about who the message is
/// for.
pub async fn readdressed(
    watcher: &Watcher,
    state: &State,
    record: &Record,
    pane: Option<&Pane>,
) -> Option<Record> {
    match pane {
        None => for_restored_agent(record, state),
        Some(pane) if record.first.is_some() => with_started_agent(record, pane),
        Some(pane) if record.recipient.job.is_none() => with_job(watcher, record, pane).await,
        Some(pane) => with_first_conversation(record, pane),
    }
}

/// Gives a migrated reply the pane's job, if the same agent still runs in the pane.
async fn with_job(watcher: &Watcher, record: &Record, pane: &Pane) -> Option<Record> {
    pane.agent.as_ref()?;
    if pane.conversation.is_none() || pane.conversation != record.recipient.conversation.0 {
        let (config, snapshot) = (watcher.config().clone(), watcher.snapshot(&pane.id)?);
        let files = snapshot.agent_files();
        let started_at =
            disk::look(files, move || agents::identify::started_at(&config, &snapshot));
        started_at.await.ok()?.filter(|started_at| *started_at <= record.scheduled_at)?;
    }
    let recipient = Recipient { job: Some(pane.job.clone()), ..record.recipient.clone() };
    Some(Record { recipient, ..record.clone() })
}

/// If the agent had no conversation when the reply was scheduled, addresses the reply to the first
/// conversation that the agent works in.
fn with_first_conversation(record: &Record, pane: &Pane) -> Option<Record> {
    let Recipient { job, conversation, .. } = &record.recipient;
    // Just after `/clear`, the pane may still name the previous conversation.
    let is_current = pane.last_turn.as_ref()?.ended_at.is_none_or(|end| end >= record.scheduled_at);
    (conversation.0.is_none() && job.as_ref() == Some(&pane.job) && is_current).then_some(())?;
    let conversation = CurrentConversation(Some(pane.conversation.clone()?));
    Some(Record {
        recipient: Recipient { conversation, ..record.recipient.clone() },
        ..record.clone()
    })
}

/// Addresses a reply whose pane is gone to the agent that has the reply's conversation now.
fn for_restored_agent(record: &Record, state: &State) -> Option<Record> {
    let Recipient { machine, conversation, .. } = &record.recipient;
    let has_conversation =
        |pane: &&Pane| pane.machine == *machine && pane.conversation == conversation.0;
    let pane = state
        .all()
        .filter(|pane| pane.conversation.is_some() && pane.accepts_text)
        .find(has_conversation)?;
    let (id, uid, job, session) =
        (pane.id.clone(), pane.uid.clone(), pane.job.clone(), pane.session.clone());
    let recipient =
        Recipient { pane: id, uid, job: Some(job), session, ..record.recipient.clone() };
    Some(Record { recipient, ..record.clone() })
}

fn awaits_text(pane: &Pane) -> bool {
    pane.status == Status::Idle && pane.accepts_text
}

/// Updates a first message's target when the agent has started or has drawn its screen.
fn with_started_agent(record: &Record, pane: &Pane) -> Option<Record> {
    let has_drawn = awaits_text(pane) || pane.prompt.is_some();
    let target = match record.first.filter(|_| pane.agent.is_some())? {
        FirstTarget::AwaitedAgent | FirstTarget::StartingAgent if has_drawn => FirstTarget::Agent,
        FirstTarget::AwaitedAgent => FirstTarget::StartingAgent,
        _ => return None,
    };
    let mut changed = Record { first: Some(target), ..record.clone() };
    changed.recipient.job = Some(pane.job.clone());
    Some(changed)
}

fn first_condition(target: FirstTarget, record: &Record, pane: &Pane) -> PaneCondition {
    let (has_ended, is_there) = match target {
        FirstTarget::Shell => (false, pane.agent.is_none()),
        FirstTarget::AwaitedAgent => (false, false),
        FirstTarget::StartingAgent => (pane.agent.is_none(), false),
        FirstTarget::Agent => (Some(&pane.job) != record.recipient.job.as_ref(), true),
    };
    match () {
        () if has_ended || pane.status == Status::Failed => PaneCondition::Replaced,
        () if is_there && awaits_text(pane) => PaneCondition::Resting,
        () => PaneCondition::Working,
    }
}
