//! Decides what a pane is doing. Pure: evidence goes in, and a verdict comes out.

mod evidence;
mod tracker;
mod verdict;

pub use evidence::{Evidence, Exit, Foreground, Process, Screen, TtyMode};
pub use tracker::{Rules, Tracker};
pub use verdict::Verdict;
