//! Starts a session with a launcher.

use std::{path::Path, time::Duration};

use input::ActionContext;
use launch::{Launcher, Session, SessionName};
use model::{Code, NewSession, PaneId, Refusal, StartOptions};
use watch::{EngineHandle, Need, Watcher, unavailable};

use super::find;
use crate::{
    launch_error::refusal,
    resume::{self, Openings},
    worktrees,
};

/// How long the new shell gets to come to its prompt, within the action's 10 s.
pub const PROMPT_TIMEOUT: Duration = Duration::from_secs(7);
/// How many sessions one launcher may have in one folder.
const SESSIONS_PER_FOLDER: usize = 20;
const NAME_CHARS: usize = 64;

pub fn check_options(
    StartOptions { name, worktree, resume, base, .. }: &StartOptions,
) -> Result<(), Refusal> {
    // tmux would change some other characters, and read others as part of a target.
    let fits = |c: char| c.is_alphanumeric() || " _-".contains(c);
    let is_good = |name: &String| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(fits)
            && name.chars().count() <= NAME_CHARS
    };
    if !name.as_ref().is_none_or(is_good) {
        return Err(Code::BadRequest.because(format!(
            "a name has up to {NAME_CHARS} letters, digits, spaces, _ and -, and starts with a letter or digit"
        )));
    }
    if base.is_some() && worktree.is_none() {
        return Err(Code::BadRequest.because("a base is for a new worktree; name its branch too"));
    }
    if worktree.is_some() && resume.is_some() {
        return Err(Code::BadRequest.because(
            "a conversation is resumed in its own folder; give that path, and no worktree",
        ));
    }
    Ok(())
}

pub async fn session(
    watcher: &Watcher,
    openings: &Openings,
    wanted: &NewSession,
    options: &StartOptions,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let config = watcher.config().clone();
    let mut launcher = config.launchers.get(&wanted.launcher).map_err(refusal)?.clone();
    let asked = config.folders().resolve(&wanted.path).await?;
    let no_server = || Code::TmuxUnavailable.because("no tmux server is being watched");
    let engine = watcher.engines().first().ok_or_else(no_server)?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;

    let mut opening = None;
    if let Some(id) = &options.resume {
        launcher = resume::launcher(watcher, &asked, &wanted.launcher, id).await?;
        opening = Some(openings.begin(watcher, id).await?);
    }
    if let Some(mode) = &options.mode {
        launcher = launcher.in_mode(mode).map_err(refusal)?;
    }
    if let Some(model) = &options.model {
        launcher = launcher.with_model(model).map_err(refusal)?;
    }
    let name = options.name.as_deref();
    let folder = match &options.worktree {
        Some(branch) => {
            let plan = worktrees::Plan::new(&asked, branch, options.base.as_deref());
            let plan = git::with_timeout(plan).await?;
            if !plan.exists {
                // No worktree is made for a session that will be refused.
                check_name(watcher, engine, &launcher, &plan.inner_folder(), name)?;
                plan.make(watcher).await?;
                context.mark_acted();
            }
            plan.folder().await?
        }
        None => asked.clone(),
    };

    let _in_use = worktrees::hold(watcher, &folder).await?;
    let session = create(watcher, engine, &launcher, &folder, name, context).await?;
    let (pane, command) = (PaneId::new(&engine.scope, session.pane), launcher.command(&[]));
    context.made(&pane);
    session.run(&engine.tmux, &command, PROMPT_TIMEOUT).await.map_err(refusal)?;
    if let Some(opening) = opening {
        opening.finish(watcher, &pane).await;
    }
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    tokio::task::spawn_blocking(move || config.folders().remember(asked));
    Ok(())
}

fn check_name(
    watcher: &Watcher,
    engine: &EngineHandle,
    launcher: &Launcher,
    folder: &Path,
    name: Option<&str>,
) -> Result<(), Refusal> {
    let first =
        name.map_or_else(|| SessionName::new(&launcher.name, folder).to_string(), str::to_owned);
    if !watcher.shows_session(&first) {
        return Err(hidden_name(&first));
    }
    let is_taken =
        find::members(watcher, &first).iter().any(|member| member.pane.scope() == engine.scope);
    if name.is_some() && is_taken { Err(taken(&first)) } else { Ok(()) }
}

/// Creates the session. Without `own_name`, a launcher's first session in a folder gets the name
/// that `agent-monitor cc` looks for, and later sessions get that name with a number.
async fn create(
    watcher: &Watcher,
    engine: &EngineHandle,
    launcher: &Launcher,
    folder: &Path,
    own_name: Option<&str>,
    context: &ActionContext,
) -> Result<Session, Refusal> {
    let first = own_name
        .map_or_else(|| SessionName::new(&launcher.name, folder).to_string(), str::to_owned);
    let others = (2..=SESSIONS_PER_FOLDER).map(|number| format!("{first}_{number}"));
    for name in [first.clone()].into_iter().chain(others) {
        if !watcher.shows_session(&name) {
            return Err(hidden_name(&name));
        }
        let created = context.attempt(launcher.create(&engine.tmux, folder, &name)).await;
        if let Some(session) = created.map_err(refusal)? {
            context.set_target(&name);
            return Ok(session);
        }
        if own_name.is_some() {
            return Err(taken(&name));
        }
    }
    Err(Code::TooLarge.because(format!(
        "this launcher has {SESSIONS_PER_FOLDER} sessions in that folder; kill one first"
    )))
}

fn taken(name: &str) -> Refusal {
    Code::BadRequest.because(format!("there is a session called {name} already; pick another name"))
}

/// The refusal for a new session whose name the settings hide.
pub fn hidden_name(name: &str) -> Refusal {
    let name = match model::folder_in_session_name(name) {
        Some(folder) => format!("this launcher's sessions in {folder}"),
        None => format!("a session called {name}"),
    };
    Code::BadRequest.because(format!(
        "the `sessions` or `hide_sessions` setting hides {name}; give the session another name"
    ))
}
