//! The detector against recorded screens, and variations of them.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod answers;
mod fixtures;
mod history;
mod programs;
mod properties;
mod rule_files;
mod score;
