//! Waits for git however long it takes, and then asks the repository what has happened.

use std::time::Duration;

use git::Repository;
use model::{Code, Line, RunState, limits};
use tokio::{
    sync::watch::Sender,
    time::{Instant, sleep},
};
use watch::{Watcher, redact};

use super::{
    runs::{Run, Runs},
    script::{self, POLL_INTERVAL, Script},
};

/// A repository that does not answer is asked again after this delay, up to [`TRIES`] times.
const RETRY_DELAY: Duration = Duration::from_secs(2);
const TRIES: usize = 30;

/// The time between two looks at git's window, while git runs.
const OUTPUT_GAP: Duration = Duration::from_secs(1);

/// Resumes following the commits and pushes that were running when a server stopped.
pub fn follow_earlier_runs(watcher: &Watcher, runs: &Runs) {
    if watcher.config().read_only {
        return;
    }
    for (script, run) in Script::left_behind(watcher.config()) {
        if let Ok((run, _)) = runs.begin(run) {
            tokio::spawn(follow(watcher.clone(), run, script));
        }
    }
}

pub async fn follow(watcher: Watcher, run: Sender<Run>, script: Script) {
    let mut looked = Instant::now();
    while !script.has_ended() {
        sleep(POLL_INTERVAL).await;
        if looked.elapsed() > OUTPUT_GAP {
            note_output(&watcher, &run).await;
            looked = Instant::now();
        }
    }
    note_output(&watcher, &run).await;
    let (started, mut output) = (run.borrow().clone(), script.output());
    let landed_on = match &started.refspec {
        Some(refspec) => started.branch.clone().filter(|_| script::was_pushed(&output, refspec)),
        None => branch_of_commit(&started, &script).await,
    };
    redact::text(&mut output, &watcher.secrets());
    script.delete();
    let is_done = landed_on.is_some();
    tracing::debug!(is_done, "{} has ended", started.command().name());
    let now = git::with_timeout(Repository::required(&started.root)).await.ok();
    run.send_modify(|run| {
        if let Some(now) = now.filter(|_| is_done && run.refspec.is_none()) {
            run.head = now.head;
        }
        run.state = Some(if is_done { RunState::Done } else { RunState::Failed });
        run.link = script::pull_request_link(&output).filter(|_| is_done);
        run.landed_on = landed_on.filter(|name| Some(name) != run.branch.as_ref());
    });
    if let Some(window) = started.window.filter(|_| is_done) {
        window.close(&watcher).await;
    }
}

/// Keeps what git and its hooks have printed. Hooks have a terminal, so only the window has that.
async fn note_output(watcher: &Watcher, run: &Sender<Run>) -> Option<()> {
    let (pane, command) = {
        let run = run.borrow();
        (run.window.as_ref()?.pane(watcher)?, run.command())
    };
    let screen = Line::join(&watcher.history(&pane.id, limits::TAIL_LINES).await.ok()?.lines);
    // The user's shell may print before the script names its command, and tmux after the script.
    let start = format!("{}\n", command.name());
    let screen = format!("{screen}\n");
    let printed = screen.split_once(&start).map_or(&*screen, |(_, printed)| printed);
    let printed = printed.rsplit_once("Pane is dead").map_or(printed, |(printed, _)| printed);
    let mut output = printed.trim_end().trim_start_matches('\n').to_owned();
    redact::prose(&mut output, &watcher.secrets());
    run.send_modify(|run| run.output = output);
    Some(())
}

/// The branch that got the commit, or `HEAD`. `None` if no commit was made.
async fn branch_of_commit(run: &Run, script: &Script) -> Option<String> {
    for _ in 0..TRIES {
        let look = async {
            let now = Repository::required(&run.root).await?;
            Ok((now.marked_in_reflog(&script.mark()).await, now))
        };
        let (marked, now) = match git::with_timeout(look).await {
            Ok(found) => found,
            Err(refusal) if refusal.code == Code::NotFound => return None,
            Err(_) => {
                sleep(RETRY_DELAY).await;
                continue;
            }
        };
        let own = marked.iter().find(|name| Some(*name) == run.branch.as_ref());
        return match own.or(marked.first()) {
            Some(name) if name != "HEAD" => Some(name.clone()),
            // A hook's own git commands also leave the mark in the reflog of `HEAD`, so git's exit
            // status decides.
            _ if !script.succeeded() || now.head == run.head && marked.is_empty() => None,
            // The repository may keep no reflogs.
            _ => Some(now.branch.filter(|_| marked.is_empty()).unwrap_or_else(|| "HEAD".into())),
        };
    }
    run.branch.clone().filter(|_| script.succeeded())
}
