//! The one gate for actions.
//!
//! It checks rights, locks the pane, reads it again, compares that with what the sender saw,
//! delivers, confirms the effect, and logs who did what. A new way in adds no checks of its own.

mod answer;
mod attach;
mod checks;
mod commit;
mod context;
mod draft;
mod echo;
mod idempotency;
mod keys;
mod kill;
mod line;
mod line_limit;
mod lock;
mod log;
mod message;
mod mode;
mod note;
mod opening;
mod paste;
mod removal;
mod reply;
mod request_log;
mod restore;
mod scheduled;
mod session;
mod start;
mod stop;
#[cfg(test)]
pub mod tests;
mod typed_ahead;

use std::{collections::HashMap, path::Path, time::Duration};

use model::{Action, ActionKind, Caller, Code, PaneId, PaneUid, Refusal, Rights};

pub use self::commit::follow_earlier_git_runs;
use self::{
    context::ActionContext,
    idempotency::Idempotency,
    line_limit::OpenLines,
    lock::{PaneLock, PaneLocks},
    log::Log,
};
use crate::{Monitor, remote::Member, scheduler};

/// Every action is answered within 10 s.
pub const ACTION_TIME: Duration = Duration::from_millis(9500);

#[derive(Default)]
pub struct Gate {
    pub log: Log,
    pub git_runs: commit::Runs,
    attached: attach::Attached,
    idempotency: Idempotency,
    locks: PaneLocks,
    open_lines: OpenLines,
    openings: opening::Openings,
    restoring: tokio::sync::Mutex<()>,
}

impl Gate {
    pub fn new(state_folder: &Path) -> Self {
        Self { idempotency: Idempotency::new(state_folder), ..Self::default() }
    }
}

impl Monitor {
    /// Drops the entries of a map by uid whose panes have closed.
    fn retain_open_panes<T>(&self, by_uid: &mut HashMap<PaneUid, T>) {
        let state = self.0.state.borrow();
        by_uid.retain(|uid, _| state.all().any(|pane| pane.uid == *uid));
    }
}

/// Refuses a caller who may not act.
pub fn check_rights(monitor: &Monitor, caller: &Caller) -> Result<(), Refusal> {
    if monitor.0.config.read_only {
        return Err(Code::ReadOnly
            .because(format!("the server on {} is in read-only mode", monitor.0.config.machine)));
    }
    if caller.rights != Rights::Full {
        return Err(
            Code::ReadOnly.because("this device is read-only; pair it again for full access")
        );
    }
    Ok(())
}

/// Does it within `time`, or never.
pub async fn act(
    monitor: &Monitor,
    caller: &Caller,
    action: Action,
    time: Duration,
) -> Result<Option<PaneId>, Refusal> {
    check_rights(monitor, caller)?;
    checks::well_formed(&action)?;
    let work = perform(monitor.clone(), caller.clone(), action.clone(), time);
    monitor.0.gate.idempotency.run(caller, &action, work).await
}

async fn perform(
    monitor: Monitor,
    caller: Caller,
    mut action: Action,
    time: Duration,
) -> Result<Option<PaneId>, Refusal> {
    let context = ActionContext::start(time);
    let work = async {
        // It waits on the server that was asked, which alone knows when its sender is revoked.
        let first_message = start::take_first_message(&mut action.kind);
        Box::pin(deliver(&monitor, &caller, &mut action, &context)).await?;
        match (&action.kind, first_message.zip(context.pane_made())) {
            (ActionKind::Send(pane, _), _) => scheduler::drop_first_message(&monitor, pane),
            (_, Some((message, pane))) => {
                context.mark_acted();
                scheduler::add_first_message(&monitor, &caller, &pane, message).await?;
            }
            _ => {}
        }
        Ok(())
    };
    let result = context.limit(work).await;
    if let Some(target) = context.target() {
        monitor.0.gate.log.record(&caller, &action.kind, target, &result);
    }
    result.map(|()| context.pane_made())
}

async fn deliver(
    monitor: &Monitor,
    caller: &Caller,
    action: &mut Action,
    context: &ActionContext,
) -> Result<(), Refusal> {
    if !scheduled::stays_here(monitor, &action.kind)
        && let Some(member) = Member::of_action(monitor, action)?
    {
        let made = member.act(caller, action.clone(), |target| context.set_target(target)).await?;
        made.inspect(|pane| context.made(pane));
        return Ok(());
    }
    let action = &*action;
    let lock = |pane| PaneLock::acquire(monitor, pane, action, context);
    match &action.kind {
        ActionKind::Send(pane, reply) => {
            let (gate, mut lock) = (&monitor.0.gate, lock(pane).await?);
            let reply = gate.attached.with(&lock.snapshot.pane, reply);
            reply::send(&mut lock, &reply).await
        }
        ActionKind::Key(pane, key) if key.only_cancels() => {
            lock(pane).await?.type_live(&[(*key).into()]).await
        }
        ActionKind::Key(pane, key) => lock(pane).await?.press(&[(*key).into()]).await,
        ActionKind::Keys(pane, keys) => lock(pane).await?.type_live(keys).await,
        ActionKind::Answer(pane, answer) => answer::give(&mut lock(pane).await?, answer).await,
        ActionKind::CancelPrompt(pane) => answer::cancel(&mut lock(pane).await?).await,
        ActionKind::Schedule(pane, reply) => {
            scheduled::add(monitor, caller, action, pane, reply, context).await
        }
        ActionKind::Unschedule(pane, id) => scheduled::remove(monitor, pane, id, context),
        ActionKind::SendScheduled(pane, due) => scheduled::send(&mut lock(pane).await?, due).await,
        ActionKind::Image(pane, image) => attach::image(&mut lock(pane).await?, image).await,
        ActionKind::Interrupt(pane) => stop::stop(&mut lock(pane).await?).await,
        ActionKind::SwitchMode(pane) => mode::switch(&mut lock(pane).await?).await,
        ActionKind::NewSession(wanted) => {
            start::session(monitor, wanted, &Default::default(), context).await
        }
        ActionKind::NewSessionWith(wanted, options) => {
            start::session(monitor, wanted, options, context).await
        }
        ActionKind::Restore(id) => restore::restore(monitor, id, false, context).await,
        ActionKind::ForceRestore(id) => restore::restore(monitor, id, true, context).await,
        ActionKind::Dismiss(id) => restore::dismiss(monitor, id, context).await,
        ActionKind::RemoveWorktree(removal) => removal::remove(monitor, removal, context).await,
        ActionKind::Commit(pane, new) => {
            commit::run(lock(pane).await?, commit::Request::Commit(new)).await
        }
        ActionKind::Push(pane, version) => {
            commit::run(lock(pane).await?, commit::Request::Push(version)).await
        }
        ActionKind::TagPane(pane, tags) => note::tags(&mut lock(pane).await?, tags).await,
        ActionKind::TagSession(name, tags) => {
            note::session_tags(monitor, name, tags, &action.preconditions, context).await
        }
        ActionKind::Progress(pane, new) => {
            note::progress(&mut lock(pane).await?, new.as_ref()).await
        }
        ActionKind::Notify(pane, words) => note::notice(&mut lock(pane).await?, words).await,
        ActionKind::KillPane(pane) => kill::pane(&mut lock(pane).await?).await,
        ActionKind::KillSession(name) => {
            kill::session(monitor, name, &action.preconditions, context).await
        }
    }
}
