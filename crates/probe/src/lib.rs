//! Gathers the evidence that tmux does not have: a pane's processes, its terminal's mode, and what
//! its agent's own files say. It reads `/proc` where it may, and otherwise uses `ps` and `sysinfo`.

mod agent;
mod background;
mod batch;
mod claude;
mod confinement;
#[cfg(target_os = "linux")]
mod linux;
pub mod open_files;
mod portable;
pub mod ports;
#[cfg(any(test, not(target_os = "linux")))]
mod program;
mod ps;
mod system;
mod wrapper;

pub use crate::{
    agent::{
        Environment, data_folder, directory, environment, servers_folder,
        servers_transcripts_folder, started_at, transcripts_folder, variables, working_folder,
    },
    background::shown_session,
    batch::{Batch, Probed, inner_terminal},
    claude::StatusFile,
    confinement::confinement,
    portable::all_processes,
    system::System,
};
