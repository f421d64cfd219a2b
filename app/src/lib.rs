//! The pages of Agent Monitor. The server renders them whole, and the same components then
//! hydrate in the browser and follow the live socket.
//!
//! Every action is an HTML form that posts to one server function, so it works before the wasm has
//! loaded. Components end in `.into_any()`, which keeps their types, and so the wasm, small.

mod browser;
mod dashboard;
mod first;
mod frame;
mod pane;
mod parts;
mod prompt;
mod route;
#[cfg(feature = "ssr")]
mod server;
mod state;
mod team;

#[cfg(feature = "hydrate")]
pub use first::hydrate;
#[cfg(feature = "ssr")]
pub use {
    pane::reply::as_markup,
    parts::{age, icon, program, status_word},
    server::{App, PLAIN_POLICY, Services, offline_page, plain_page, shell, sign_in_page},
};
