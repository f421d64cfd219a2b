//! `agent-monitor pair`

use anyhow::{Context, Result};
use model::{Address, Rights};
use reqwest::Method;
use serde::Deserialize;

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

#[derive(Deserialize)]
struct Server {
    addresses: Vec<Address>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let control = Control::connect(&settings.folders.state)?;
    let control = control.context("no server is running; start one with `agent-monitor`")?;
    let server: Server = Control::send(control.request(Method::GET, "/api/server")).await?;
    let rights = if arguments.read_only { Rights::ReadOnly } else { Rights::Full };
    invitation::print(&server.addresses, &control::access(settings).await?.new_code(rights, None)?)
}
