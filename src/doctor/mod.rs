//! `agent-monitor doctor`

mod desk;
mod network;
mod outward;

use std::io::{Write, stdout};

use anyhow::{Result, ensure};

use crate::{control::Control, settings::Settings};

/// What one check found.
enum Finding {
    Fine(String),
    /// Something optional is not set up, and how to do that.
    Note(String, String),
    /// Something is broken, and its fix.
    Problem(String, String),
}

impl Finding {
    fn note(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Note(what.into(), fix.into())
    }

    fn problem(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Problem(what.into(), fix.into())
    }

    /// For our own errors, which read "what is wrong; what to do".
    fn of(error: impl Into<anyhow::Error>, otherwise: &str) -> Self {
        let text = format!("{:#}", error.into());
        let (what, fix) = text.rsplit_once("; ").unwrap_or((&text, otherwise));
        Self::problem(what, fix)
    }
}

/// Prints each finding as it comes, since a check may have to wait.
#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn add(&mut self, topic: &str, findings: impl IntoIterator<Item = Finding>) -> Result<()> {
        for finding in findings {
            self.problems += usize::from(matches!(finding, Finding::Problem(..)));
            let (mark, what, fix) = match finding {
                Finding::Fine(what) => ("ok", what, None),
                Finding::Note(what, fix) => ("note", what, Some(fix)),
                Finding::Problem(what, fix) => ("FAIL", what, Some(fix)),
            };
            writeln!(stdout(), "{mark:4}  {topic:13}  {what}")?;
            if let Some(fix) = fix {
                writeln!(stdout(), "{:19}  Fix: {fix}", "")?;
            }
        }
        Ok(())
    }
}

pub async fn run(settings: Result<Settings>) -> Result<()> {
    let mut report = Report::default();
    match settings {
        Ok(settings) => examine(&settings, &mut report).await?,
        Err(error) => {
            let fix = "correct that, and run this again for the other checks";
            report.add("settings", [Finding::problem(format!("{error:#}"), fix)])?;
        }
    }
    let plural = if report.problems == 1 { "" } else { "s" };
    ensure!(report.problems == 0, "found {} problem{plural}", report.problems);
    Ok(())
}

async fn examine(settings: &Settings, report: &mut Report) -> Result<()> {
    report.add("files", [desk::files(settings)])?;
    report.add("tmux", desk::tmux(settings).await)?;
    report.add("shell", [desk::shell(settings).await])?;

    let control = Control::connect(&settings.folders.state)?;
    let running = match &control {
        Some(control) => control.describe().await.map(Some),
        None => Ok(None),
    };
    let running = match running {
        Ok(running) => running,
        Err(error) => return report.add("server", [Finding::of(error, "restart it")]),
    };
    let running = running.as_ref();
    report.add("server", [network::server(settings, running)])?;
    report.add("engine", running.map(|running| desk::engine(settings, running)))?;
    let addresses = network::addresses(settings, running);
    report.add("addresses", [network::reach(&addresses)])?;
    report.add("https", network::https(settings, &addresses, running.is_some()).await)?;
    if let Some(control) = &control {
        report.add("notifications", outward::notifications(control).await)?;
    }
    report.add("fleet", outward::fleet(settings, running.is_some()).await)
}
