//! Restarts an agent that was lost with its tmux server, if the new agent will be the same as the
//! original.

use std::{collections::HashSet, path::Path, sync::Arc, time::Duration};

use agents::unread;
use input::ActionContext;
use launch::{Session, user_shell};
use model::{Code, PaneId, PaneUid, Refusal, Timestamp};
use tmux::Note;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};
use watch::{EngineHandle, Need, PaneSnapshot, Watcher, no_pane, notes, unavailable};

use super::{lost, sameness::Surroundings};
use crate::{
    launch_error::refusal,
    records::{self, Record, not_restorable},
    resume::Openings,
    sessions::start::PROMPT_TIMEOUT,
    worktrees,
};

/// How long the typed command gets to be recognised as an agent.
const START_TIMEOUT: Duration = Duration::from_secs(4);
/// An agent that draws nothing counts as started once it has run for this long.
const LASTING: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// This much of the action's time is reserved for closing the new pane again.
const RESERVE: Duration = Duration::from_secs(1);

/// This lock is held while a tmux server may be started, since several clients would race for the
/// server's socket.
static STARTING_TMUX: Mutex<()> = Mutex::const_new(());

/// Restores the lost agent `id`. With `force`, the agent is started even if it may differ from the
/// original.
pub async fn restore(
    watcher: &Watcher,
    openings: &Openings,
    id: &str,
    force: bool,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let (record, config) = (find(watcher, id).await?, watcher.config());
    context.set_target(&record.session);
    if let Some(problem) = lost::folder_problem(config, &record).await {
        return Err(Code::BadRequest.because(problem));
    }
    let engine = record.engine(watcher).ok_or_else(not_restorable)?;
    if let Some(doubt) = record.doubt.as_ref().filter(|_| !force) {
        return Err(differs(doubt));
    }
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    let _claim = Claim::take(watcher, &record)?;
    let conversation = record.conversation.clone();
    let _opening = match &conversation {
        Some(conversation) => Some(openings.begin(watcher, conversation).await?),
        None => None,
    };
    let _in_use = worktrees::hold(watcher, &record.folder).await?;
    let session = {
        let _one_at_a_time = STARTING_TMUX.lock().await;
        context.mark_acted();
        let Record { folder, session, size, .. } = &record;
        Session::reopen(&engine.tmux, folder, session, *size).await.map_err(refusal)?
    };
    let pane = PaneId::new(&engine.scope, session.pane);
    let attempt = Attempt { watcher, engine, context, record, session, pane, force };
    attempt.run().await
}

fn differs(how: &str) -> Refusal {
    Code::BadRequest
        .because(format!("it was not started, since it may not be the same agent: {how}"))
}

/// A restore whose shell has been opened.
struct Attempt<'a> {
    watcher: &'a Watcher,
    engine: &'a EngineHandle,
    context: &'a ActionContext,
    record: Record,
    session: Session,
    pane: PaneId,
    force: bool,
}

impl Attempt<'_> {
    async fn run(&self) -> Result<(), Refusal> {
        let Self { watcher, engine, context, record, pane, .. } = self;
        let command = match self.prepare().await {
            Ok(command) => command,
            Err(refusal) => return Err(self.undo(refusal).await),
        };
        context.made(pane);
        self.session.run(&engine.tmux, &command, PROMPT_TIMEOUT).await.map_err(refusal)?;
        let started = self.wait_for_agent().await?;
        if let Some(how) = self.difference(&started).await.filter(|_| !self.force) {
            return Err(self.undo(self.note_difference(&how)).await);
        }
        // If the agent shows no input box yet, the recorder deletes the record once the box
        // appears.
        if started.pane.accepts_text && started.pane.prompt.is_none() {
            records::update(watcher, |all| all.retain(|other| other.id != record.id))?;
        }
        set_tags(watcher, engine, pane, record, context).await
    }

    /// Reads the new shell's environment, and returns the command that starts the agent with its
    /// original variables.
    async fn prepare(&self) -> Result<Vec<String>, Refusal> {
        let (Self { watcher, engine, record, .. }, config) = (self, self.watcher.config());
        let (scratch, time) = (config.scratch("shell")?, self.context.time_left(LASTING + RESERVE));
        let shell =
            self.session.environment(&engine.tmux, &scratch, time).await.map_err(refusal)?;
        let now = record.variables_in(config, &shell)?;
        if let Some(how) = record.difference_in(&now).filter(|_| !self.force) {
            return Err(self.note_difference(&how));
        }
        let name = record.profile(config)?.program();
        let is_on_path = user_shell::find_program(&shell, name).await.is_some();
        let program = match record.program.as_deref().and_then(Path::to_str) {
            _ if is_on_path => name,
            Some(path) if user_shell::find_program(&shell, path).await.is_some() => path,
            _ => return Err(Code::BadRequest.because(format!("your shell does not find {name}"))),
        };
        // If the original environment is not known, no variable is unset.
        let unset =
            record.variables.to_unset(&now).into_iter().filter(|_| record.variables.is_known());
        let unset = unset.flat_map(|name| ["-u".to_owned(), name.to_owned()]);
        let variables: Vec<String> = unset.chain(record.variables.to_set(&now)).collect();

        let uid = self.read().await?.pane.uid.clone();
        unread::carry_mark(watcher, &record.id, &uid)?;
        records::change(watcher, &record.id, |stored| stored.restored_in = Some(uid))?;
        lost::command(config, record, &variables, program)
    }

    /// Returns the pane once its agent shows an input box or a dialog, or has run for [`LASTING`].
    async fn wait_for_agent(&self) -> Result<Arc<PaneSnapshot>, Refusal> {
        let (typed, mut seen) = (Instant::now(), None::<Instant>);
        loop {
            let now = self.read().await?;
            let is_late = self.context.time_left(RESERVE).is_zero();
            if now.pane.agent.is_some() {
                let has_lasted = seen.get_or_insert_with(Instant::now).elapsed() >= LASTING;
                if now.pane.accepts_text || now.pane.prompt.is_some() || has_lasted || is_late {
                    return Ok(now);
                }
            } else if seen.is_some() || typed.elapsed() >= START_TIMEOUT || is_late {
                return Err(Code::Unconfirmed.because(format!(
                    "the agent did not start, and is still on offer; its pane in {} may say why",
                    now.pane.place()
                )));
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// How the started agent's variables differ from the original's, as when a script with the
    /// agent's name has changed them.
    async fn difference(&self, started: &PaneSnapshot) -> Option<String> {
        let (config, record) = (self.watcher.config(), &self.record);
        let processes = &started.evidence.foreground.as_ref()?.processes;
        let agent = (config.rules.invocation(&record.agent, processes)?.pid, Vec::new());
        let profile = record.profile(config).ok()?.clone();
        let now = Surroundings::read(config.clone(), profile, agent, &record.id).await?.variables;
        let names = record.variables.differences(&now).join(", ");
        (!names.is_empty()).then(|| format!("it starts with another {names} now"))
    }

    /// Stores the difference, so that the offer to restore mentions it from now on. Returns the
    /// refusal.
    fn note_difference(&self, how: &str) -> Refusal {
        let noted = records::change(self.watcher, &self.record.id, |record| {
            record.difference = Some(how.into());
        });
        noted.err().unwrap_or_else(|| differs(how))
    }

    /// Closes the new pane, so that the refused action leaves nothing behind.
    async fn undo(&self, refusal: Refusal) -> Refusal {
        // A tmux server ends with its last pane, and must not do so while another restore is
        // connecting.
        let _one_at_a_time = STARTING_TMUX.lock().await;
        let Ok(opened) = self.read().await else { return refusal };
        _ = records::change(self.watcher, &self.record.id, |record| record.restored_in = None);
        _ = self.engine.tmux.kill_pane(&opened.state).await;
        if self.read().await.is_err_and(|gone| gone.code == Code::NotFound) {
            records::forget_killed(self.watcher, vec![opened.pane.uid.clone()]);
            self.context.mark_undone();
        }
        refusal
    }

    async fn read(&self) -> Result<Arc<PaneSnapshot>, Refusal> {
        let number = self.pane.number();
        let is_known = self.watcher.snapshot(&self.pane).is_some();
        let need = if is_known { Need::Pane(number) } else { Need::Listed(number) };
        self.engine.ask(need).await.map_err(unavailable)?;
        self.watcher.snapshot(&self.pane).ok_or_else(|| no_pane(&self.pane))
    }
}

pub async fn dismiss(watcher: &Watcher, id: &str, context: &ActionContext) -> Result<(), Refusal> {
    let record = find(watcher, id).await?;
    context.set_target(&record.session);
    let _claim = Claim::take(watcher, &record)?;
    records::update(watcher, |all| all.retain(|other| other.id != record.id))
}

async fn find(watcher: &Watcher, id: &str) -> Result<Record, Refusal> {
    let read = || {
        Ok::<_, Refusal>(
            records::read(watcher)?.into_iter().find(|record| record.id.as_str() == id),
        )
    };
    if read()?.is_some_and(|record| record.lost_at.is_none()) {
        lost::settle(watcher, &HashSet::new()).await?;
    }
    read()?.filter(|record| record.is_offered(watcher)).ok_or_else(not_restorable)
}

/// The right to restore one agent. Only one request holds the claim at a time, across all
/// processes. The record stays in its file meanwhile, so that no crash can lose it.
struct Claim<'a> {
    watcher: &'a Watcher,
    id: PaneUid,
}

impl<'a> Claim<'a> {
    fn take(watcher: &'a Watcher, seen: &Record) -> Result<Self, Refusal> {
        let claim = |record: &mut Record| {
            if record.is_claimed() || record.restored_in != seen.restored_in {
                return Err(Code::Stale.because("that agent is being restored already"));
            }
            record.claim = Some((std::process::id(), Timestamp::now()));
            Ok(())
        };
        records::change(watcher, &seen.id, claim)?.ok_or_else(not_restorable)??;
        Ok(Self { watcher, id: seen.id.clone() })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        _ = records::change(self.watcher, &self.id, |record| record.claim = None)
            .inspect_err(|error| tracing::warn!("{error}"));
    }
}

async fn set_tags(
    watcher: &Watcher,
    engine: &EngineHandle,
    pane: &PaneId,
    record: &Record,
    context: &ActionContext,
) -> Result<(), Refusal> {
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    let snapshot = watcher.snapshot(pane).ok_or_else(|| no_pane(pane))?;
    let (tmux, state) = (&engine.tmux, &snapshot.state);
    if !record.tags.is_empty() {
        context.step(tmux.set_note(state, Note::Tags, &notes::write_tags(&record.tags))).await?;
    }
    // A session that was there already keeps the tags that it has.
    let untagged = snapshot
        .places
        .iter()
        .find(|place| place.session == record.session && place.session_tags.is_empty());
    if let Some(place) = untagged.filter(|_| !record.session_tags.is_empty()) {
        let tags = notes::write_tags(&record.session_tags);
        context.step(tmux.set_session_tags(state.server, place.session_number, &tags)).await?;
    }
    engine.ask(Need::Listed(pane.number())).await.map_err(unavailable)
}
