//! The service as a launchd agent.
//!
//! The service runs in the `gui` domain, which starts it at login and gives it the keychain, where
//! Claude Code keeps its sign-in. A Mac on which no one is logged in at the screen has only the
//! `user` domain.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Job, Manager, call};
use crate::folders::Folders;

const LABEL: &str = disk::grants::LAUNCHD_LABEL;

/// launchd kills a job that takes 20 s to stop.
const STOP_TIME: Duration = Duration::from_secs(25);

/// The service's property list, with the keys that `man launchd.plist` describes. It names no file
/// for stdout, because the server prints a pairing code there.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct LaunchAgent<'a> {
    label: &'a str,
    program_arguments: [&'a str; 2],
    environment_variables: BTreeMap<String, String>,
    working_directory: &'a str,
    standard_error_path: &'a str,
    limit_load_to_session_type: &'a str,
    /// Unless the type is `Interactive`, macOS throttles the server and any tmux that it starts.
    process_type: &'a str,
    run_at_load: bool,
    keep_alive: KeepAlive,
    /// Keeps launchd from killing the programs that the server has started when the server stops.
    abandon_process_group: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct KeepAlive {
    /// With `false`, launchd restarts the server only after a failure.
    successful_exit: bool,
}

pub struct Launchd<'a>(pub &'a Folders);

impl Launchd<'_> {
    fn log_file(&self) -> String {
        self.0.home.join("Library/Logs/agent-monitor.log").to_string_lossy().into_owned()
    }
}

impl Manager for Launchd<'_> {
    fn file(&self) -> PathBuf {
        self.0.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    fn definition(&self, Job { program, environment }: &Job) -> Result<Vec<u8>> {
        let mut environment_variables = environment.clone();
        environment_variables.entry("LANG".to_owned()).or_insert_with(|| "en_US.UTF-8".to_owned());
        let agent = LaunchAgent {
            label: LABEL,
            program_arguments: [program, "serve"],
            environment_variables,
            working_directory: &self.0.home.to_string_lossy(),
            standard_error_path: &self.log_file(),
            limit_load_to_session_type: Domain::best().session_type(),
            process_type: "Interactive",
            run_at_load: true,
            keep_alive: KeepAlive { successful_exit: false },
            abandon_process_group: true,
        };
        let mut xml = Vec::new();
        plist::to_writer_xml(&mut xml, &agent)?;
        Ok(xml)
    }

    fn environment(&self, definition: &str) -> Vec<(String, String)> {
        let read = || {
            let mut agent: plist::Dictionary = plist::from_bytes(definition.as_bytes()).ok()?;
            agent.remove("EnvironmentVariables")?.into_dictionary()
        };
        let variables = read().unwrap_or_default().into_iter();
        variables.filter_map(|(name, value)| Some((name, value.into_string()?))).collect()
    }

    fn log(&self) -> String {
        format!("tail {}", self.log_file())
    }

    fn is_running(&self) -> Result<bool> {
        call("launchctl", &["print", &Domain::User.name()]).context("can't reach launchd")?;
        Ok(Domain::ALL
            .iter()
            .filter_map(|domain| domain.job())
            .any(|job| job.contains("state = running")))
    }

    fn start(&self) -> Result<()> {
        unload()?;
        let domain = Domain::best();
        if domain == Domain::User {
            eprintln!(
                "agent-monitor: no one is logged in at this Mac's screen, so the service has no \
                 keychain, and won't start again after a restart.\nTo change that, log in there \
                 and run this again."
            );
        }
        call("launchctl", &["enable", &domain.target()])?;
        call("launchctl", &["bootstrap", &domain.name(), &self.file().to_string_lossy()]).map(drop)
    }

    fn remove(&self) -> Result<()> {
        unload()?;
        Ok(fs::remove_file(self.file())?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Gui,
    User,
}

impl Domain {
    const ALL: [Self; 2] = [Self::Gui, Self::User];

    fn best() -> Self {
        if call("launchctl", &["print", &Self::Gui.name()]).is_ok() {
            Self::Gui
        } else {
            Self::User
        }
    }

    fn name(self) -> String {
        let kind = if self == Self::Gui { "gui" } else { "user" };
        format!("{kind}/{}", rustix::process::getuid().as_raw())
    }

    /// A job loads only into the domain that its `LimitLoadToSessionType` names.
    fn session_type(self) -> &'static str {
        if self == Self::Gui { "Aqua" } else { "Background" }
    }

    fn target(self) -> String {
        format!("{}/{LABEL}", self.name())
    }

    /// launchd's description of our job, if this domain has it.
    fn job(self) -> Option<String> {
        call("launchctl", &["print", &self.target()]).ok()
    }
}

/// Unloads the job from whichever domain has it.
fn unload() -> Result<()> {
    for domain in Domain::ALL {
        if domain.job().is_some() {
            call("launchctl", &["bootout", &domain.target()])?;
        }
        // `bootout` may return before the job has gone, and until then the job can't be loaded
        // again.
        let deadline = Instant::now() + STOP_TIME;
        while domain.job().is_some() {
            ensure!(Instant::now() < deadline, "launchd has not stopped {}", domain.target());
            sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variables_are_read_from_a_file_that_0_2_0_installed() {
        let installed = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>agent-monitor</string>
  <key>EnvironmentVariables</key>
  <dict>
    <key>AGENT_MONITOR_SESSIONS</key><string>a "b" &lt;&amp;&gt; c</string>
    <key>LANG</key><string>C</string>
  </dict>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#;
        let expected = [("AGENT_MONITOR_SESSIONS", r#"a "b" <&> c"#), ("LANG", "C")];
        assert_eq!(
            Launchd(&Folders::default()).environment(installed),
            expected.map(|(name, value)| (name.to_owned(), value.to_owned()))
        );
    }
}
