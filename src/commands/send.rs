//! `agent-monitor send`

use anyhow::Result;
use model::{DraftPolicy, JobId, PaneId, Preconditions, Reply};
use server::bodies::{Nothing, OnPane};

use crate::{action, control::Control, panes::pane_id, settings::Settings};

#[derive(clap::Args)]
#[command(after_help = action::EXIT_STATUSES)]
pub struct Arguments {
    /// A pane's id, such as %4
    #[arg(value_parser = pane_id)]
    pane: PaneId,
    /// The text to type, or - to read it from standard input
    text: String,
    /// Type it without pressing Enter
    #[arg(long)]
    no_enter: bool,
    /// Add to text that stands unsent in the pane
    #[arg(long)]
    append: bool,
    /// Replace text that stands unsent in the pane
    #[arg(long, conflicts_with = "append")]
    replace: bool,
    /// Type it even if a dialog is open, or text stands unsent
    #[arg(long)]
    force: bool,
    /// Only if the pane still runs this job, as `tree --json` gave it
    #[arg(long, value_name = "ID")]
    job: Option<JobId>,
    #[command(flatten)]
    options: action::Options,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let Arguments { pane, text, no_enter, append, replace, force, job, options } = arguments;
    let text = action::text_or_stdin(text)?;
    let control = Control::require(&settings.folders.state)?;
    let draft = append.then_some(DraftPolicy::Append).or(replace.then_some(DraftPolicy::Replace));
    let body = OnPane {
        pane_id: pane,
        what: Reply { text, enter: !no_enter, draft, force },
        conditions: options.conditions(Preconditions { job, ..Preconditions::default() }),
    };
    options.report(action::post::<Nothing>(&control, "/api/send", &body).await).map(drop)
}
