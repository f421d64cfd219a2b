//! `agent-monitor service`

mod launchd;
mod systemd;

use std::{
    collections::BTreeMap,
    env, fs,
    io::{Write, stdout},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    control::Control,
    folders::Folders,
    settings::{Flags, Settings},
};

/// A service starts with almost no environment. With these variables, the service finds the same
/// tmux, files and agents as the person who installed it, and a tmux that the service starts gets
/// that person's shell and locale.
const INHERITED: [&str; 11] = [
    "PATH",
    "SHELL",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TMUX_TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "SSL_CERT_FILE",
];

/// How long the server may take to start. It first asks tmux, which may be slow to answer.
const START_TIME: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    manager: ManagerChoice,
}

#[derive(clap::Args)]
pub struct ManagerChoice {
    /// Which service manager to use
    #[arg(long, global = true, default_value = if cfg!(target_os = "macos") { "launchd" } else { "systemd" })]
    manager: Kind,
}

impl ManagerChoice {
    pub fn open<'a>(&self, folders: &'a Folders) -> Box<dyn Manager + 'a> {
        match self.manager {
            Kind::Systemd => Box::new(systemd::Systemd(folders)),
            Kind::Launchd => Box::new(launchd::Launchd(folders)),
        }
    }
}

#[derive(clap::Subcommand)]
enum Action {
    /// Install and start it, with the settings given here. Run it again to change them
    Install(Flags),
    /// Stop and remove it. tmux, settings and devices are left as they are
    Uninstall,
    /// Say whether it is running; the exit status is 0 only if it is
    Status,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Systemd,
    Launchd,
}

/// What the service runs.
pub struct Job {
    program: String,
    environment: BTreeMap<String, String>,
}

/// The system's service manager.
pub trait Manager {
    /// Where the service is defined.
    fn file(&self) -> PathBuf;
    fn definition(&self, job: &Job) -> Result<Vec<u8>>;
    /// The variables in a definition, each with its value.
    fn environment(&self, definition: &str) -> Vec<(String, String)>;
    /// The command that shows the service's log.
    fn log(&self) -> String;
    /// Whether the service is running. Fails if the manager itself can't be reached.
    fn is_running(&self) -> Result<bool>;
    /// Starts the service from its file, now and at each later login. Replaces a running service.
    fn start(&self) -> Result<()>;
    /// Stops the service for good, and removes its file.
    fn remove(&self) -> Result<()>;
}

pub async fn run(flags: &Flags, Arguments { action, manager }: Arguments) -> Result<()> {
    let folders = Folders::find()?;
    let manager = &*manager.open(&folders);
    let said = match action {
        Action::Install(own) => {
            install(manager, &own.or(flags)).await? + "\nNext: agent-monitor pair"
        }
        Action::Uninstall if !manager.file().exists() => "No service is installed.".to_owned(),
        Action::Uninstall => {
            manager.remove()?;
            "The service is removed. tmux, your settings and your devices are as they were.".into()
        }
        Action::Status => {
            let (file, log) = (manager.file(), manager.log());
            ensure!(file.exists(), "no service is installed; run `agent-monitor service install`");
            ensure!(manager.is_running()?, "the service is not running; `{log}` says why");
            format!("The service is running.\nFile: {}\nLog:  {log}", file.display())
        }
    };
    Ok(writeln!(stdout(), "{said}")?)
}

/// The variables that hold an installed service's settings. Empty if no service is installed.
pub fn installed_environment(manager: &dyn Manager) -> Result<Vec<(String, String)>> {
    let file = manager.file();
    if !file.exists() {
        return Ok(Vec::new());
    }
    let definition =
        fs::read_to_string(&file).with_context(|| format!("can't read {}", file.display()))?;
    Ok(manager.environment(&definition))
}

/// Installs and starts the service, and waits until it answers. Returns a description to print.
pub async fn install(manager: &dyn Manager, flags: &Flags) -> Result<String> {
    // Problems that would stop the server are reported here, and not only in the service's log.
    let settings = Settings::load(flags)?;
    tmux::installed_version().await?;
    if let Some((certificate, key)) = settings.tls() {
        ensure!(
            certificate.is_absolute() && key.is_absolute(),
            "a service does not start in this folder; begin tls_cert and tls_key with / or ~/"
        );
    }
    let (job, state) = (job(flags)?, &settings.folders.state);
    ensure!(
        manager.is_running()? || Control::connect(state)?.is_none(),
        "agent-monitor is already running, and not as a service; stop that one first"
    );

    let (file, log) = (manager.file(), manager.log());
    let definition = manager.definition(&job)?;
    // The definition may hold a token.
    (file.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| store::replace(&file, &definition))
        .with_context(|| format!("can't write {}", file.display()))?;
    manager.start()?;
    let deadline = Instant::now() + START_TIME;
    let server = loop {
        match Control::connect(state)? {
            Some(control) => break control.describe().await?,
            None if Instant::now() < deadline => {
                tokio::time::sleep(Duration::from_millis(100)).await
            }
            None => bail!("the service is installed, but has not started; `{log}` says why"),
        }
    };
    let urls: Vec<_> = server.addresses.into_iter().map(|address| address.url).collect();
    Ok(format!(
        "The service is running, at {}.\nFile: {}\nLog:  {log}",
        urls.join(" and "),
        file.display()
    ))
}

fn job(flags: &Flags) -> Result<Job> {
    let program = env::current_exe()?.into_os_string().into_string();
    let program = program.ok().context("this program's path is not UTF-8; move it")?;
    let rules = detect::Rules::builtin();
    let of_agents =
        rules.profiles().flat_map(|profile| &profile.folder).flat_map(|folder| folder.variables());
    let names = of_agents.map(String::as_str).chain(INHERITED);
    let inherited = names.filter_map(|name| Some((name.into(), env::var(name).ok()?)));
    let mut environment: BTreeMap<_, _> = inherited.chain(flags.as_variables()).collect();
    environment.retain(|_, value| !value.is_empty());
    for (name, value) in &environment {
        ensure!(!value.contains(char::is_control), "{name} holds a control character");
    }
    Ok(Job { program, environment })
}

/// Runs one of a manager's commands, and returns its output.
fn call(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("can't run {program}"))?;
    let reason = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{program} {}` failed: {}",
        arguments.join(" "),
        reason.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
