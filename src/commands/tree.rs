//! `agent-monitor tree`

use std::{
    env,
    io::{self, IsTerminal, Write, stdout},
};

use anyhow::{Result, ensure};
use clap::builder::styling::{AnsiColor, Style};
use model::{Pane, Status};
use serde::Serialize;

use crate::{panes::Panes, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON, with the calling pane as `caller`
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Tree<'a> {
    caller: Option<&'a Pane>,
    sessions: Vec<Session<'a>>,
}

#[derive(Serialize)]
struct Session<'a> {
    name: &'a str,
    machine: &'a str,
    tags: &'a [String],
    windows: Vec<Window<'a>>,
}

#[derive(Serialize)]
struct Window<'a> {
    index: &'a str,
    name: &'a str,
    panes: &'a [Pane],
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let panes = Panes::open(settings).await?;
    let caller = panes.caller().await?;
    let mut board = panes.board().await?;
    let index = |text: &str| text.parse::<u32>().ok();
    board.panes.sort_by_cached_key(|pane| {
        let session = (pane.id.scope().to_owned(), pane.session.clone());
        (session, index(&pane.window_index), index(&pane.pane_index))
    });
    let tree = Tree { caller: caller.as_ref(), sessions: sessions(&board.panes) };
    let mut out = stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&tree)?)?;
    } else {
        let coloured =
            out.is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        draw(&mut out, &tree, coloured)?;
    }
    ensure!(board.trouble.is_empty(), "{}", board.trouble.join("; "));
    Ok(())
}

fn sessions<'a>(panes: &'a [Pane]) -> Vec<Session<'a>> {
    let window = |panes: &'a [Pane]| Window {
        index: &panes[0].window_index,
        name: &panes[0].window_name,
        panes,
    };
    let session = |panes: &'a [Pane]| Session {
        name: &panes[0].session,
        machine: &panes[0].machine,
        tags: &panes[0].session_tags,
        windows: panes.chunk_by(|a, b| a.window_index == b.window_index).map(window).collect(),
    };
    let together = |a: &Pane, b: &Pane| (a.id.scope(), &a.session) == (b.id.scope(), &b.session);
    panes.chunk_by(together).map(session).collect()
}

fn draw(out: &mut impl Write, tree: &Tree, coloured: bool) -> io::Result<()> {
    let paint = |style: Style, text: &str| match coloured {
        true => format!("{style}{text}{style:#}"),
        false => text.to_owned(),
    };
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let tags = |tags: &[String]| tags.iter().map(|tag| format!(" [{tag}]")).collect::<String>();
    let twigs = |last: bool| if last { ("└─", "  ") } else { ("├─", "│ ") };
    if tree.sessions.is_empty() {
        return writeln!(out, "No tmux panes.");
    }
    for session in &tree.sessions {
        writeln!(out, "{}{}", paint(bold, session.name), tags(session.tags))?;
        for (at, window) in session.windows.iter().enumerate() {
            let (twig, stem) = twigs(at + 1 == session.windows.len());
            writeln!(out, "{twig} {}:{}", window.index, window.name)?;
            for (at, pane) in window.panes.iter().enumerate() {
                let (twig, _) = twigs(at + 1 == window.panes.len());
                let status = paint(colour(pane.status), &format!("{:7}", pane.status));
                let name = match (&pane.team, pane.agent_name()) {
                    (Some(team), _) => format!("@{}", team.member),
                    (_, Some(agent)) => agent.to_owned(),
                    _ => pane.command.clone(),
                };
                let is_caller = tree.caller.is_some_and(|caller| caller.id == pane.id);
                let here = if is_caller { paint(bold, "  ← here") } else { String::new() };
                let (id, tags) = (pane.id.to_string(), tags(&pane.own_tags()));
                let details = paint(dim, &details(pane));
                writeln!(out, "{stem} {twig} {id:4} {status} {name}{tags}  {details}{here}")?;
            }
        }
    }
    Ok(())
}

fn details(pane: &Pane) -> String {
    let mut details = vec![pane.reason.clone(), pane.path.clone()];
    let git = pane.git.iter();
    details.extend(git.map(|git| format!("{}{}", git.branch, if git.dirty { "*" } else { "" })));
    details.extend(pane.ports.iter().map(|port| format!(":{port}")));
    details.extend(
        pane.progress.iter().filter_map(|progress| Some(format!("{}%", progress.percent?))),
    );
    details.retain(|detail| !detail.is_empty());
    details.join(" · ").replace(char::is_control, " ")
}

fn colour(status: Status) -> Style {
    match status {
        Status::Waiting => AnsiColor::Yellow.on_default().bold(),
        Status::Failed => AnsiColor::Red.on_default().bold(),
        Status::Done => AnsiColor::Green.on_default(),
        Status::Running => AnsiColor::Blue.on_default(),
        Status::Idle => Style::new().dimmed(),
    }
}
