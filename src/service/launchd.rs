//! The service as a launchd agent, in the user's background domain, which outlives a login.

use std::{
    fs,
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Job, Manager, call};
use crate::folders::Folders;

const LABEL: &str = "agent-monitor";

/// launchd kills a job that takes 20 s to stop.
const STOP_TIME: Duration = Duration::from_secs(25);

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

    /// `AbandonProcessGroup` spares what the server has started. Its stdout, which has a pairing
    /// code, goes nowhere. Without `Interactive`, a tmux that it starts would be throttled too.
    fn definition(&self, Job { program, environment }: &Job) -> String {
        let mut environment = environment.clone();
        environment.entry("LANG".to_owned()).or_insert_with(|| "en_US.UTF-8".to_owned());
        let entry = |(name, value): (String, String)| {
            format!("    <key>{name}</key><string>{}</string>\n", escape(&value))
        };
        let environment: String = environment.into_iter().map(entry).collect();
        let [program, home, log] =
            [program, &*self.0.home.to_string_lossy(), &self.log_file()].map(escape);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>{program}</string><string>serve</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>WorkingDirectory</key><string>{home}</string>
  <key>StandardErrorPath</key><string>{log}</string>
  <key>LimitLoadToSessionType</key><string>Background</string>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
"#
        )
    }

    fn log(&self) -> String {
        format!("tail {}", self.log_file())
    }

    fn is_running(&self) -> Result<bool> {
        call("launchctl", &["print", &domain()]).context("can't reach launchd")?;
        Ok(loaded().is_some_and(|job| job.contains("state = running")))
    }

    fn start(&self) -> Result<()> {
        unload()?;
        call("launchctl", &["enable", &target()])?;
        call("launchctl", &["bootstrap", &domain(), &self.file().to_string_lossy()]).map(drop)
    }

    fn remove(&self) -> Result<()> {
        unload()?;
        Ok(fs::remove_file(self.file())?)
    }
}

fn domain() -> String {
    format!("user/{}", rustix::process::getuid().as_raw())
}

fn target() -> String {
    format!("{}/{LABEL}", domain())
}

/// launchd's description of the job, if it has it.
fn loaded() -> Option<String> {
    call("launchctl", &["print", &target()]).ok()
}

/// `bootout` may return before the job has gone, and until then it can't be loaded again.
fn unload() -> Result<()> {
    if loaded().is_some() {
        call("launchctl", &["bootout", &target()])?;
    }
    let deadline = Instant::now() + STOP_TIME;
    while loaded().is_some() {
        ensure!(Instant::now() < deadline, "launchd has not stopped {}", target());
        sleep(Duration::from_millis(100));
    }
    Ok(())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
