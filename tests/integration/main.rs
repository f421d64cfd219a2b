//! Runs the real binary against a private, real tmux.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod access;
mod desk;
mod doctor;
mod faults;
mod fleet;
mod harness;
mod killing;
mod launchers;
mod live;
mod notifying;
mod routes;
mod service;
mod starting;
mod status;
#[cfg(target_os = "linux")]
mod thrift;
mod typing;
mod undisturbed;
mod watching;
mod working;
