//! Runs the real binary against a private, real tmux.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod access;
mod confirming;
mod desk;
mod devices;
mod doctor;
mod faults;
mod fleet;
#[cfg(target_os = "linux")]
mod grants;
mod harness;
mod hooks;
mod killing;
mod later;
mod launchers;
mod live;
#[cfg(target_os = "linux")]
mod load;
mod masking;
mod notifying;
mod paired_address;
mod quota;
mod racing;
mod resilience;
mod retrying;
mod routes;
mod service;
mod setup;
#[cfg(target_os = "linux")]
mod stalled;
mod starting;
mod status;
mod status_line;
#[cfg(target_os = "linux")]
mod thrift;
mod typing;
mod undisturbed;
mod unsent;
mod watching;
mod working;
