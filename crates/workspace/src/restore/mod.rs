//! Brings back the agents that were lost with their tmux server, as after a reboot.

mod lost;
mod recorder;
mod restart;
mod sameness;

pub use self::{
    lost::list,
    recorder::start_recording,
    restart::{dismiss, restore},
};
