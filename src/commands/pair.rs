//! `agent-monitor pair`

use anyhow::Result;
use model::Rights;

use crate::{
    control::{self, Control},
    invitation,
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The device may watch, but not type, answer or kill
    #[arg(long)]
    read_only: bool,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let control = Control::require(&settings.folders.state)?;
    let server = control.describe().await?;
    let rights = if arguments.read_only { Rights::ReadOnly } else { Rights::Full };
    invitation::print(&server.addresses, &control::access(settings).await?.new_code(rights)?)
}
