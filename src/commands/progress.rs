//! `agent-monitor progress`

use anyhow::Result;
use model::{ActionKind, PaneId};

use crate::{
    panes::{Panes, pane_id},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// From 0 to 1, or a percentage such as 40%
    #[arg(value_name = "FRACTION", value_parser = percent, required_unless_present = "clear")]
    percent: Option<u8>,
    /// What is being done
    #[arg(long, allow_hyphen_values = true)]
    label: Option<String>,
    /// Remove the bar
    #[arg(long, conflicts_with_all = ["percent", "label"])]
    clear: bool,
    /// The pane to show it on [default: the calling pane]
    #[arg(long, value_parser = pane_id)]
    pane: Option<PaneId>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let panes = Panes::open(settings).await?;
    let pane = panes.chosen(arguments.pane.as_ref()).await?;
    let (percent, label) = (arguments.percent, arguments.label.unwrap_or_default());
    let progress = (!arguments.clear).then_some(model::Progress { percent, label });
    panes.note(settings, &pane, ActionKind::Progress(pane.id.clone(), progress)).await
}

fn percent(text: &str) -> Result<u8, &'static str> {
    let (digits, scale) = text.strip_suffix('%').map_or((text, 100.0), |digits| (digits, 1.0));
    let percent = digits.trim().parse::<f64>().ok().map(|number| number * scale);
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent| percent.round() as u8).ok_or("give a number from 0 to 1, or such as 40%")
}
