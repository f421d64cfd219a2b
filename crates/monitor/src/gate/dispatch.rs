//! Takes an action through the gate, and hands it to the crate or the machine that carries it out.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use input::{ActionContext, answer, attach, mode, reply, stop};
use model::{
    Action, ActionKind, Caller, Code, LoggedAction, PaneId, Query, QueryResult, Refusal, Reply,
    Rights, Timestamp,
};
use tokio::time::Instant;
use tracing::Instrument;
use workspace::{
    commit, restore,
    sessions::{kill, notes, start},
    worktrees,
};

use super::{checks, log};
use crate::monitor::{Monitor, Parts};

/// Every action is answered within 10 s.
const ACTION_TIME: Duration = Duration::from_millis(9500);

impl Monitor {
    /// Performs an action, or refuses it, within 10 s. Returns the pane that it created, if any.
    pub async fn act(&self, caller: &Caller, action: Action) -> Result<Option<PaneId>, Refusal> {
        self.act_within(caller, action, ACTION_TIME).await
    }

    /// Like [`Self::act`], but an action that has not been done within `time` is dropped.
    pub async fn act_within(
        &self,
        caller: &Caller,
        action: Action,
        time: Duration,
    ) -> Result<Option<PaneId>, Refusal> {
        self.check_rights(caller)?;
        checks::well_formed(&action)?;
        let span = tracing::debug_span!("action", what = log::name(&action.kind));
        let work = perform(self.clone(), caller.clone(), action.clone(), time).instrument(span);
        self.0.idempotency.run(caller, &action, work).await
    }

    /// Starts sending scheduled replies and first messages. No such message is accepted before this
    /// call.
    pub fn start_queue(&self, hooks: Arc<dyn queue::Hooks>) {
        self.0.queue.start(hooks, Arc::new(self.clone()));
    }

    /// The latest actions on panes that exist or once existed, newest first.
    pub fn recent_actions(&self) -> Vec<LoggedAction> {
        self.0.log.recent()
    }

    /// When input last reached this pane through the gate.
    pub fn last_input(&self, id: &PaneId) -> Option<Timestamp> {
        self.0.log.last_input(id)
    }

    /// Refuses a caller who may not act.
    pub(crate) fn check_rights(&self, caller: &Caller) -> Result<(), Refusal> {
        let config = self.0.watcher.config();
        if config.read_only {
            let machine = &config.machine;
            return Err(
                Code::ReadOnly.because(format!("the server on {machine} is in read-only mode"))
            );
        }
        if caller.rights != Rights::Full {
            return Err(
                Code::ReadOnly.because("this device is read-only; pair it again for full access")
            );
        }
        Ok(())
    }
}

impl queue::Dispatcher for Monitor {
    fn act(
        &self,
        caller: Caller,
        action: Action,
    ) -> BoxFuture<'_, Result<Option<PaneId>, Refusal>> {
        Box::pin(async move { self.act(&caller, action).await })
    }

    fn query(&self, caller: Caller, query: Query) -> BoxFuture<'_, Result<QueryResult, Refusal>> {
        Box::pin(async move { self.query(&caller, query).await })
    }
}

async fn perform(
    monitor: Monitor,
    caller: Caller,
    mut action: Action,
    time: Duration,
) -> Result<Option<PaneId>, Refusal> {
    let (context, queue, started) = (ActionContext::start(time), &monitor.0.queue, Instant::now());
    let work = async {
        // A first message is queued on the server that was asked, because only that server knows
        // when the sender is revoked.
        let first_message = match &mut action.kind {
            ActionKind::NewSession(wanted, _) => wanted.text.take(),
            _ => None,
        };
        let first_message = first_message.filter(|text| !text.trim().is_empty());
        Box::pin(deliver(&monitor, &caller, &mut action, &context)).await?;
        match (&action.kind, first_message.zip(context.pane_made())) {
            (ActionKind::Send(pane, _), _) => queue.drop_first_message(pane),
            (ActionKind::NewSession(wanted, _), Some((text, pane))) => {
                context.mark_acted();
                queue.add_first_message(&caller, &pane, &wanted.launcher, text).await?;
            }
            _ => {}
        }
        Ok(())
    };
    let result = context.limit(work).await;
    let refused = result.as_ref().err().map(|refusal| tracing::field::debug(refusal.code));
    tracing::debug!(took = ?started.elapsed(), refused, "the action has ended");
    if let Some(target) = context.target() {
        monitor.0.log.record(&caller, &action.kind, target, &result);
    }
    result.map(|()| context.pane_made())
}

async fn deliver(
    monitor: &Monitor,
    caller: &Caller,
    action: &mut Action,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let Parts { turns, queue, members, .. } = &*monitor.0;
    // A hub keeps the replies that its own devices schedule, because only the hub knows when one of
    // those devices is revoked.
    let stays_here = match &action.kind {
        ActionKind::Schedule(..) => true,
        ActionKind::Unschedule(_, id) => queue.has(id),
        _ => false,
    };
    if !stays_here && let Some(member) = members.of_action(action)? {
        let made = member.act(caller, action.clone(), |target| context.set_target(target)).await?;
        made.inspect(|pane| context.made(pane));
        return Ok(());
    }
    // The snapshot comes before the lock, so that the pane is compared just before it is typed in.
    let request = match &action.kind {
        ActionKind::Send(pane, Reply { enter: true, .. }) | ActionKind::SendScheduled(pane, _) => {
            turns.before_reply(pane).await
        }
        _ => None,
    };
    let result = deliver_here(monitor, caller, action, context).await;
    if result.as_ref().is_err_and(|refusal| refusal.code != Code::Unconfirmed) {
        request.into_iter().for_each(turns::Request::was_refused);
    }
    result
}

async fn deliver_here(
    monitor: &Monitor,
    caller: &Caller,
    action: &Action,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let Parts { watcher, input, turns, git_runs, openings, queue, .. } = &*monitor.0;
    let lock = |pane| input.lock(pane, action, context);
    match &action.kind {
        ActionKind::Send(pane, reply) => {
            let mut lock = lock(pane).await?;
            let reply = attach::with_attachments(&lock, reply);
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
            queue::actions::add(queue, monitor, caller, action, pane, reply, context).await
        }
        ActionKind::Unschedule(pane, id) => queue::actions::remove(queue, pane, id, context),
        ActionKind::SendScheduled(pane, due) => {
            queue::actions::send(&mut lock(pane).await?, due).await
        }
        ActionKind::Image(pane, image) => attach::image(&mut lock(pane).await?, image).await,
        ActionKind::Interrupt(pane) => stop::stop(&mut lock(pane).await?).await,
        ActionKind::SwitchMode(pane, wanted) => {
            mode::switch(&mut lock(pane).await?, wanted.as_deref()).await
        }
        ActionKind::NewSession(wanted, options) => {
            start::session(watcher, openings, wanted, options, context).await
        }
        ActionKind::Restore(id) => restore::restore(watcher, openings, id, false, context).await,
        ActionKind::ForceRestore(id) => {
            restore::restore(watcher, openings, id, true, context).await
        }
        ActionKind::Dismiss(id) => restore::dismiss(watcher, id, context).await,
        ActionKind::RemoveWorktree(removal) => worktrees::remove(watcher, removal, context).await,
        ActionKind::Commit(pane, new) => {
            commit::run(lock(pane).await?, git_runs, commit::Request::Commit(new)).await
        }
        ActionKind::Push(pane, version) => {
            commit::run(lock(pane).await?, git_runs, commit::Request::Push(version)).await
        }
        ActionKind::Undo(pane, direction, undo) => {
            turns.undo(lock(pane).await?, *direction, undo).await
        }
        ActionKind::TagPane(pane, tags) => notes::tags(&mut lock(pane).await?, tags).await,
        ActionKind::TagSession(name, tags) => {
            notes::session_tags(watcher, name, tags, &action.preconditions, context).await
        }
        ActionKind::Progress(pane, new) => {
            notes::progress(&mut lock(pane).await?, new.as_ref()).await
        }
        ActionKind::Notify(pane, words) => notes::notice(&mut lock(pane).await?, words).await,
        ActionKind::KillPane(pane) => kill::pane(&mut lock(pane).await?).await,
        ActionKind::KillSession(name) => {
            kill::session(watcher, input, name, &action.preconditions, context).await
        }
    }
}
