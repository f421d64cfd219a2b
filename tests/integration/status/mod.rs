//! What the server says of live shells and of agents' screens, and how it answers them.

mod answering;
mod commands;
mod puppet;
mod replying;
mod shells;
mod situations;
