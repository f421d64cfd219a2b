//! `agent-monitor setup`: from nothing to a first notification.
//!
//! The command plans the steps that are still missing, asks before each step, and then guides the
//! person through the steps on the phone. So a second run does only what is left.

mod awake;
mod cloudflare;
pub(super) mod console;
mod phone;
mod route;
mod status_line;
mod tailscale;

use std::{future::pending, time::Duration};

use anyhow::{Result, bail, ensure};
use url::Url;

use self::{
    console::{Console, say},
    route::{Route, Way},
};
use super::{serve, service};
use crate::{
    claude_settings::ClaudeSettings,
    control::Control,
    folders::Folders,
    settings::{ConfigEditor, Flags, Settings},
    shell_rc::ShellRc,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Answer yes to every question
    #[arg(long, short)]
    yes: bool,
    /// How the phone reaches this machine [default: the first of these that can work]
    #[arg(long)]
    way: Option<Way>,
    /// The ntfy server on which to make a topic, for the local network [default: https://ntfy.sh]
    #[arg(long, value_name = "URL")]
    ntfy_server: Option<Url>,
    /// Don't offer the shell integration
    #[arg(long)]
    no_shell: bool,
    /// Don't offer the status line through which Claude Code reports its quota
    #[arg(long)]
    no_status_line: bool,
    /// Don't offer to keep this machine awake while agents work
    #[arg(long)]
    no_keep_awake: bool,
    /// Don't offer the service, and run the server in the foreground
    #[arg(long)]
    no_service: bool,
    /// How long to wait for each step on the phone. With 0, it only shows the QR code
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    wait: u32,
    #[command(flatten)]
    manager: service::ManagerChoice,
}

pub async fn run(given: &Flags, arguments: Arguments) -> Result<()> {
    let folders = Folders::find()?;
    let manager = arguments.manager.open(&folders);
    let installed = service::installed_environment(&*manager)?;
    let mut flags = given.or_of_service(&installed)?;
    let settings = Settings::load(&flags)?;
    tmux::installed_version().await?;
    let route = route::choose(&settings, arguments.way, arguments.ntfy_server.as_ref()).await?;
    // What the route changes is taken from the service, where it would override the file.
    let dropped: Vec<String> = route.keys().filter_map(|key| flags.remove(key)).collect();
    let flags = &flags;
    let (mut config, config_step) = plan_config(&settings, given, &route)?;
    let service_differs = !dropped.is_empty() || given.differ_from_service(&installed);
    let awake_step = awake::step(&settings, flags, &config)?.filter(|_| !arguments.no_keep_awake);
    let shell = ShellRc::find(&settings.folders);
    let shell = shell.filter(|rc| !arguments.no_shell && !rc.loads_integration());
    let claude = ClaudeSettings::find(&settings.folders).filter(|_| !arguments.no_status_line);
    let is_running = Control::connect(&settings.folders.state)?.is_some();
    // An error means that this machine has no service manager that we can use.
    let service_runs = manager.is_running().ok().filter(|_| !arguments.no_service);
    if let Some(origin) = dropped.first().filter(|_| service_runs.is_none()) {
        bail!(
            "{origin} would override config.toml; run `agent-monitor service install` without it"
        );
    }
    let offers_service = match service_runs {
        Some(true) => config_step.is_some() || awake_step.is_some() || service_differs,
        Some(false) => !is_running,
        None => false,
    };

    say!("Your phone will reach this machine {}, at {}", route.description, route.address);
    let steps = [
        route.serve.as_ref().map(tailscale::Serve::step),
        config_step,
        awake_step,
        shell.as_ref().map(shell_step),
        claude.as_ref().and_then(status_line::step),
        offers_service.then(|| service_step(service_runs == Some(true), &dropped)),
    ];
    for (number, step) in (1..).zip(steps.iter().flatten()) {
        say!("\n{number}. {}\n   To undo: {}", step.what, step.undo);
    }
    if let Some(host) = route::network_host(&settings).filter(|_| !route.uses_ntfy) {
        say!(
            "\nThe setting host = \"{host}\" also opens the port to your network. Remove it if you \
             no longer need that, and any ntfy_url that would notify this phone twice."
        );
    }
    if arguments.dry_run {
        say!("\nThis was a dry run, so nothing was changed.");
        if route.keys().any(|key| key == route::NTFY_KEY) {
            say!("The real run will choose another random topic.");
        }
        return Ok(());
    }

    let console = Console { always_yes: arguments.yes };
    let [serve_step, config_step, awake_step, shell_step, status_line_step, service_step] = &steps;
    // The phone needs both of the first two steps, so neither step is taken unless the person
    // agrees to both.
    for step in [serve_step, config_step].into_iter().flatten() {
        if !console.confirm(step.question)? {
            bail!("nothing was changed; --way chooses another way to reach this machine");
        }
    }
    if let Some(serve) = &route.serve {
        serve.apply().await?;
    }
    if config_step.is_some() {
        config.save()?;
    }
    let changed = config_step.is_some() || !dropped.is_empty();
    let stays_awake =
        awake_step.as_ref().map_or(Ok(false), |step| console.confirm(step.question))?;
    if stays_awake {
        config.switch_on(awake::KEY);
        config.save()?;
    }
    if let Some((rc, step)) = shell.zip(shell_step.as_ref())
        && console.confirm(step.question)?
    {
        rc.add_integration()?;
    }
    // The phone does not depend on this step, so the other steps go on after a failure.
    if let Some((claude, step)) = claude.zip(status_line_step.as_ref())
        && console.confirm(step.question)?
        && let Err(error) = claude.add_status_line()
    {
        say!("\nThe status line was not added: {error:#}");
    }
    // A service that is running needs a restart only if a setting has changed.
    let is_outdated = changed || stays_awake || service_differs;
    let service_step = service_step.as_ref().filter(|_| is_outdated || service_runs != Some(true));
    let installs = service_step.map_or(Ok(false), |step| console.confirm(step.question))?;
    if installs {
        say!("{}", service::install(&*manager, flags).await?);
    }
    ensure!(
        installs || !(is_running && changed),
        "the running server still has the old settings; restart it, and run this again"
    );

    if stays_awake && is_running && !installs {
        say!("\nRestart the running server for {} to take effect.", awake::KEY);
    }

    let settings = Settings::load(flags)?;
    let wait = Duration::from_secs(arguments.wait.into());
    let phone = phone::Guide { settings: &settings, route: &route, console, wait, changed };
    if installs || is_running {
        return phone.follow(true).await;
    }
    say!("\nStarting the server here. Ctrl-C stops it, and `agent-monitor` starts it again.");
    let guide = async {
        // The server keeps running even if no phone was paired, since it is still useful.
        if let Err(error) = phone.follow(false).await {
            eprintln!("agent-monitor: {error:#}");
        }
        pending().await
    };
    tokio::select! {
        ended = serve::run(Settings::load(flags)?) => ended,
        never = guide => never,
    }
}

/// One change to the machine.
struct Step {
    what: String,
    undo: String,
    question: &'static str,
}

/// Puts the route's settings into the config file, without saving it. Also returns the step that
/// saves the file, if anything has changed.
fn plan_config(
    settings: &Settings,
    flags: &Flags,
    route: &Route,
) -> Result<(ConfigEditor, Option<Step>)> {
    let path = settings.folders.config_file();
    let (mut config, mut changes, mut undo) = (ConfigEditor::open(&path)?, Vec::new(), Vec::new());
    for key in route.keys() {
        if let Some(origin) = flags.overriding(key)? {
            bail!(
                "{origin} would override {key} in config.toml; do without it, and run this again"
            );
        }
    }
    for (key, value) in &route.settings {
        changes.push(format!("set {key} = {value:?}"));
        undo.push(match config.set(key, value) {
            Some(old) => format!("set {key} back to {old}"),
            None => format!("remove {key}"),
        });
    }
    if let Some((key, old)) = route.outdated.and_then(|key| Some((key, config.remove(key)?))) {
        changes.push(format!("remove {key}"));
        undo.push(format!("set {key} back to {old}"));
    }
    let step = Step {
        what: format!("In {}, {}", path.display(), changes.join(" and ")),
        undo: format!("{} there", undo.join(" and ")),
        question: "Change config.toml?",
    };
    Ok((config, (!changes.is_empty()).then_some(step)))
}

fn shell_step(ShellRc { file, line }: &ShellRc) -> Step {
    Step {
        what: format!(
            "Add the shell integration to {}: {line}\n   It reports each command's exit status, \
             and defines cc and cx. At the prompt, cc then hides the C compiler.",
            file.display()
        ),
        undo: "remove that line".to_owned(),
        question: "Add the shell integration?",
    }
}

/// `dropped` names the settings that an installed service loses.
fn service_step(is_running: bool, dropped: &[String]) -> Step {
    let (what, question) = match is_running {
        true => ("Install the service again, with the new settings", "Restart the service?"),
        false => ("Keep the server running in the background", "Install the service?"),
    };
    let without: String = dropped.iter().flat_map(|origin| [", without ", origin]).collect();
    Step {
        what: format!("{what}{without}"),
        undo: "agent-monitor service uninstall".to_owned(),
        question,
    }
}
