//! `agent-monitor doctor`

mod integrations;
mod machine;
mod network;

use std::io::{Write, stdout};

use anyhow::{Result, ensure};

use crate::{control::Control, settings::Settings};

/// What one check found.
enum Finding {
    Fine(String),
    /// An optional feature that is not set up, and how to set it up.
    Note(String, String),
    /// What is broken, and how to fix it.
    Problem(String, String),
}

impl Finding {
    fn note(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Note(what.into(), fix.into())
    }

    fn problem(what: impl Into<String>, fix: impl Into<String>) -> Self {
        let (what, mut fix) = (what.into(), fix.into());
        // macOS gives only this error to a program that lacks the Local Network permission.
        if what.contains("No route to host") {
            fix += ". On macOS, also allow agent-monitor in System Settings, under Privacy & \
                    Security, Local Network";
        }
        Self::Problem(what, fix)
    }

    /// Splits one of our own errors, which read "what is wrong; what to do". `otherwise` is the fix
    /// for an error that names none.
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
    ensure!(report.problems == 0, "found {}", model::counted(report.problems, "problem"));
    Ok(())
}

async fn examine(settings: &Settings, report: &mut Report) -> Result<()> {
    report.add("files", [machine::files(settings)])?;
    report.add("tmux", machine::tmux(settings).await)?;
    report.add("shell", [machine::shell(settings).await])?;
    report.add("quota", machine::status_line(settings))?;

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
    report.add("engine", running.map(|running| machine::engine(settings, running)))?;
    let addresses = network::addresses(settings, running);
    report.add("addresses", [network::reach(&addresses)])?;
    report.add("https", network::https(settings, &addresses, running.is_some()).await)?;
    if let Some(control) = &control {
        report.add("folders", machine::guarded_folders(control).await)?;
        report.add("notifications", integrations::notifications(control).await)?;
    }
    report.add("fleet", integrations::fleet(settings, running.is_some()).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_route_to_host_points_to_the_local_network_permission() {
        for (what, expected) in [("ntfy: No route to host (os error 65)", true), ("401", false)] {
            let Finding::Problem(_, fix) = Finding::problem(what, "check it") else { panic!() };
            assert_eq!(fix.contains("Local Network"), expected, "{fix}");
        }
    }
}
