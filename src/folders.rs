use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::base_strategy::{BaseStrategy, Xdg};

/// Where our files are: in the XDG folders, on macOS too.
#[derive(Default)]
pub struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
}

impl Folders {
    pub fn find() -> Result<Self> {
        let xdg = Xdg::new().context("can't find your home folder; set HOME")?;
        let state = xdg.state_dir().context("can't find a folder for state; set XDG_STATE_HOME")?;
        Ok(Self {
            home: xdg.home_dir().to_owned(),
            config: xdg.config_dir().join("agent-monitor"),
            state: state.join("agent-monitor"),
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// Expands a leading `~/` in a path to the home folder.
    pub fn expand(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| path.into(), |rest| self.home.join(rest))
    }
}
