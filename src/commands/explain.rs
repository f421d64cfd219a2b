//! `agent-monitor explain`

use std::{
    fs::OpenOptions,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::PathBuf,
};

use anyhow::{Context, Result};
use detect::Rules;
use model::{Explanation, PaneId};

use crate::{control::Control, panes::pane_id, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// A pane's id, such as %4
    #[arg(required_unless_present = "rules", value_parser = pane_id)]
    pane: Option<PaneId>,
    /// Also save the screen to a new file, as a fixture for a bug report
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the built-in rules, to copy from into rules.toml
    #[arg(long, conflicts_with_all = ["pane", "record"])]
    rules: bool,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let mut out = io::stdout();
    let Some(pane) = arguments.pane else {
        for (name, text) in Rules::builtin_files() {
            writeln!(out, "# {name}\n{text}")?;
        }
        return Ok(());
    };
    let control = Control::require(&settings.folders.state)?;
    let Explanation { facts, recording } =
        control.query("/api/pane/explain", &[("paneId", &pane)]).await?;
    for (name, value) in facts {
        writeln!(out, "{name:<13}{value}")?;
    }
    if let Some(path) = arguments.record {
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path);
        let mut file = file.with_context(|| format!("can't create {}", path.display()))?;
        writeln!(file, "{recording}")?;
        writeln!(
            out,
            "\nSaved {}. Set `expected` to the right status, and read it before you share it.",
            path.display()
        )?;
    }
    Ok(())
}
