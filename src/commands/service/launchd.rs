//! The service as a launchd agent.
//!
//! It runs in the `gui` domain, which loads it at login and gives it the keychain, where Claude Code
//! keeps its sign-in. A Mac on which no one is logged in at the screen has only the `user` domain.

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
        let session_type = Domain::best().session_type();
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
  <key>LimitLoadToSessionType</key><string>{session_type}</string>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
"#
        )
    }

    fn environment(&self, definition: &str) -> Vec<(String, String)> {
        let variable = |entry: &str| {
            let (name, rest) = entry.split_once("</key>")?;
            let (value, _) = rest.trim_start().strip_prefix("<string>")?.split_once("</string>")?;
            Some((name.to_owned(), unescape(value)))
        };
        let dictionary =
            definition.split("<dict>").skip(1).filter_map(|it| it.split_once("</dict>"));
        dictionary.flat_map(|(it, _)| it.split("<key>")).filter_map(variable).collect()
    }

    fn log(&self) -> String {
        format!("tail {}", self.log_file())
    }

    fn is_running(&self) -> Result<bool> {
        call("launchctl", &["print", &Domain::User.name()]).context("can't reach launchd")?;
        Ok(Domain::ALL.iter().filter_map(|it| it.job()).any(|job| job.contains("state = running")))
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

/// Unloads the job from whichever domain has it. The first release always used the `user` domain.
fn unload() -> Result<()> {
    for domain in Domain::ALL {
        if domain.job().is_some() {
            call("launchctl", &["bootout", &domain.target()])?;
        }
        // `bootout` may return before the job has gone, and until then it can't be loaded again.
        let deadline = Instant::now() + STOP_TIME;
        while domain.job().is_some() {
            ensure!(Instant::now() < deadline, "launchd has not stopped {}", domain.target());
            sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
