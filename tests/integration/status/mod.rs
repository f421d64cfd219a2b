//! What the server says of live shells and of agents' screens, and how it answers them.

mod answering;
mod commands;
mod menus;
mod puppet;
mod replying;
mod shells;
mod situations;
