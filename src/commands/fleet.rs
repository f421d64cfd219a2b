//! `agent-monitor fleet`

use std::{
    io::{Write, stdin, stdout},
    net::SocketAddr,
};

use anyhow::{Result, ensure};
use fleet::{Invite, MemberStatus, Part, Roster, Status};

use crate::{addresses, control::Control, settings::Settings, watching::machine_name};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make this machine the hub, which shows every machine's panes
    Init {
        /// Where members connect [default: 0.0.0.0:8798]
        #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
        listen: Option<String>,
    },
    /// Print the code with which one machine joins. It replaces any earlier code for that name
    Invite {
        /// Letters, digits, - and _
        name: String,
        /// Where that machine reaches this one [default: each of this machine's addresses]
        #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
        address: Vec<String>,
    },
    /// Report to the hub that printed this code
    Join {
        /// Or - to read it from standard input, which keeps it out of the shell's history
        code: String,
    },
    /// End a machine's credential, and take its panes off the dashboard
    Revoke { name: String },
    /// Stop being a hub or a member, and forget the fleet's credentials
    Leave,
    /// Show who is connected, with versions and round-trip times
    Status,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let roster = Roster::open(&settings.folders.state);
    let said = match arguments.command {
        Command::Init { listen } => init(settings, &roster, listen)?,
        Command::Invite { name, address } => return invite(settings, &roster, &name, address),
        Command::Join { code } => {
            let code = if code == "-" { std::io::read_to_string(stdin())? } else { code };
            let invite: Invite = code.parse()?;
            let name = invite.name.clone();
            roster.join(invite)?;
            format!("Joined as {name}. While `agent-monitor` runs here, the hub shows its panes.")
        }
        Command::Revoke { name } => {
            roster.revoke(&name)?;
            remind_to_reload(settings, &roster);
            format!("{name} is revoked.")
        }
        Command::Leave => {
            roster.leave()?;
            "This machine is in no fleet now.".to_owned()
        }
        Command::Status => describe(&status(settings).await?),
    };
    Ok(writeln!(stdout(), "{said}")?)
}

fn init(settings: &Settings, roster: &Roster, listen: Option<String>) -> Result<String> {
    ensure!(settings.nats().is_some() || fleet::find_program().is_some(), fleet::INSTALL_ADVICE);
    let listen = roster.init(listen)?;
    let nats = match settings.nats() {
        None => format!("While `agent-monitor` runs, it runs NATS on {listen}."),
        Some(_) => format!("Include {} in your NATS configuration.", roster.users_file().display()),
    };
    Ok(format!("This machine is the hub. {nats}\nNext: agent-monitor fleet invite NAME"))
}

fn invite(settings: &Settings, roster: &Roster, name: &str, given: Vec<String>) -> Result<()> {
    ensure!(name != machine_name(), "{name} is this machine's own name; choose another");
    let urls = |listen: &str| {
        let places = if given.is_empty() { places(listen) } else { given };
        Ok(places.into_iter().map(|place| format!("tls://{place}")).collect())
    };
    let invite = roster.invite(name, settings.nats().as_ref(), urls)?;
    eprintln!("On {name}, run `agent-monitor fleet join CODE` with this code. Keep it secret.");
    remind_to_reload(settings, roster);
    Ok(writeln!(stdout(), "{invite}")?)
}

/// Where a member may reach a server that listens on `listen`.
fn places(listen: &str) -> Vec<String> {
    let Ok(bound) = listen.parse::<SocketAddr>() else { return vec![listen.to_owned()] };
    let ips = addresses::ips(bound.ip()).into_iter();
    ips.map(|ip| SocketAddr::new(ip, bound.port()).to_string()).collect()
}

fn remind_to_reload(settings: &Settings, roster: &Roster) {
    if settings.nats().is_some() {
        eprintln!("Have your NATS server load {} again.", roster.users_file().display());
    }
}

/// The status from the running server, or else from the stored roster.
pub async fn status(settings: &Settings) -> Result<Status> {
    if let Some(control) = Control::connect(&settings.folders.state)? {
        return control.get("/api/fleet").await;
    }
    let (part, names) = Roster::open(&settings.folders.state).summary()?;
    let members = names.into_iter().map(|name| MemberStatus { name, ..MemberStatus::default() });
    let problem = (part != Part::Alone).then(|| "agent-monitor is not running here".to_owned());
    Ok(Status { part, connected: false, problem, members: members.collect() })
}

fn describe(Status { part, problem, members, .. }: &Status) -> String {
    let mut lines = vec![match part {
        Part::Alone => "This machine is in no fleet. `agent-monitor fleet init` starts one.".into(),
        Part::Hub => format!("This machine is the hub, at version {}.", env!("CARGO_PKG_VERSION")),
        Part::Member => "This machine is a member.".to_owned(),
    }];
    lines.extend(problem.clone());
    let width = members.iter().map(|member| member.name.len()).fold("NAME".len(), usize::max);
    let row = |cells: [&str; 5]| {
        let [name, state, version, round_trip, seen] = cells;
        format!("{name:width$}  {state:9}  {version:8}  {round_trip:10}  {seen}")
    };
    if !members.is_empty() {
        lines.push(row(["NAME", "STATE", "VERSION", "ROUND TRIP", "LAST SEEN"]));
    }
    for member in members {
        lines.push(row([
            &member.name,
            if member.online { "connected" } else { "offline" },
            member.version.as_deref().unwrap_or("-"),
            &member.round_trip_ms.map_or("-".to_owned(), |ms| format!("{ms:.1} ms")),
            &member.seen_at.map_or("-".to_owned(), String::from),
        ]));
    }
    lines.extend(members.iter().filter_map(|member| member.problem.clone()));
    lines.join("\n")
}

fn host_and_port(text: &str) -> Result<String, String> {
    let is_name = |host: &str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
    let (host, port) = text.rsplit_once(':').unwrap_or_default();
    let fits = text.parse::<SocketAddr>().is_ok() || !host.is_empty() && is_name(host);
    match fits && port.parse::<u16>().is_ok_and(|port| port > 0) {
        true => Ok(text.to_owned()),
        false => Err("write a host and a port, such as 0.0.0.0:8798".to_owned()),
    }
}
