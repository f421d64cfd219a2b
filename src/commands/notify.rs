//! `agent-monitor notify`

use anyhow::{Context, Result};
use model::{ActionKind, Announcement, PaneId};

use crate::{
    control::Control,
    panes::{Panes, pane_id},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    #[arg(long, allow_hyphen_values = true)]
    subtitle: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// The pane that it comes from [default: the calling pane]
    #[arg(long, value_parser = pane_id)]
    pane: Option<PaneId>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let panes = Control::connect(&settings.folders.state)?.map(Panes::Server).context(
        "no server is running, so no notification can be sent; start one with `agent-monitor`",
    )?;
    let pane = panes.chosen(arguments.pane.as_ref()).await?;
    let words = Announcement {
        title: arguments.title,
        subtitle: arguments.subtitle.unwrap_or_default(),
        body: arguments.body.unwrap_or_default(),
    };
    panes.note(settings, &pane, ActionKind::Notify(pane.id.clone(), words)).await
}
