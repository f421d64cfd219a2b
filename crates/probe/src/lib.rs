//! Gathers the evidence that tmux does not have: a pane's processes, its terminal's mode, and what
//! its agent's own files say. It reads `/proc` where it may, and otherwise runs `ps` and `lsof`.

mod agent;
mod batch;
mod claude;
mod confinement;
#[cfg(target_os = "linux")]
mod linux;
pub mod open_files;
pub mod ports;
mod program;
mod ps;
mod system;

pub use crate::{
    agent::{
        all_processes, data_folder, directory, environment, servers_folder, started_at, variables,
        working_folder, working_folders,
    },
    batch::Batch,
    confinement::confinement,
    system::System,
};
