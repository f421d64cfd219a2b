//! Starts a session with a launcher.

use std::time::Duration;

use launch::{Launcher, Session, SessionName};
use model::{Caller, Code, NewSession, PaneId, Refusal};

use super::{course::Course, first_message};
use crate::{
    Monitor,
    engine::{EngineHandle, Need},
    query::{blocking, places},
    unavailable,
};

/// How long the new shell gets to come to its prompt, within the action's 10 s.
const PROMPT_TIME: Duration = Duration::from_secs(7);

/// How many sessions one launcher may have in one folder.
const NAMESAKES: usize = 20;

pub async fn session(
    monitor: &Monitor,
    caller: &Caller,
    wanted: &NewSession,
    course: &Course,
) -> Result<(), Refusal> {
    let config = monitor.0.config.clone();
    let launcher = config.launchers.get(&wanted.launcher).map_err(refusal)?.clone();
    let path = wanted.path.clone();
    let folder = blocking(move || places::resolve(&config, &path)).await?;
    let no_server = || Code::TmuxUnavailable.because("no tmux server is being watched");
    let engine = monitor.0.engines.first().ok_or_else(no_server)?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;

    let session = create(monitor, engine, &launcher, &folder, course).await?;
    let (pane, command) = (PaneId::new(&engine.scope, session.pane), launcher.command(&[]));
    course.made(&pane);
    session.run(&engine.tmux, &command, PROMPT_TIME).await.map_err(refusal)?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    if let Some(text) = wanted.text.clone().filter(|text| !text.trim().is_empty()) {
        first_message::queue(monitor, caller, &pane, text, command.is_empty())?;
    }
    let config = monitor.0.config.clone();
    tokio::task::spawn_blocking(move || places::remember(&config, folder));
    Ok(())
}

/// The first has the name that `agent-monitor cc` looks for, and any other a number after that.
async fn create(
    monitor: &Monitor,
    engine: &EngineHandle,
    launcher: &Launcher,
    folder: &std::path::Path,
    course: &Course,
) -> Result<Session, Refusal> {
    let first = SessionName::new(&launcher.name, folder).to_string();
    let others = (2..=NAMESAKES).map(|number| format!("{first}_{number}"));
    for name in [first.clone()].into_iter().chain(others) {
        if !monitor.0.config.sessions.shows(&name) {
            return Err(Code::BadRequest.because(format!(
                "the session would be called {name}, which the `sessions` or `hide_sessions` setting hides"
            )));
        }
        let created = course.attempt(launcher.create(&engine.tmux, folder, &name)).await;
        if let Some(session) = created.map_err(refusal)? {
            course.aim(&name);
            return Ok(session);
        }
    }
    Err(Code::TooLarge
        .because(format!("this launcher has {NAMESAKES} sessions in that folder; kill one first")))
}

fn refusal(error: launch::Error) -> Refusal {
    match error {
        launch::Error::Tmux(error) => unavailable(error),
        error => Code::BadRequest.because(error.to_string()),
    }
}
