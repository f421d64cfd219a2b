//! The Leptos app: every page of Agent Monitor. The server renders a page whole, and the same
//! components then hydrate in the browser and follow the live socket.
//!
//! | Module | Holds |
//! |---|---|
//! | `app` | The router |
//! | `pages` | One file or folder for each page |
//! | `components` | What several pages share |
//! | `api` | The server functions, built for both sides |
//! | `state` | The signals that the socket writes and components read |
//! | `browser` | Browser interfaces that belong to no one component |
//! | `server` | The HTML document, and what server functions need of a request |
//!
//! Components end in `.into_any()`, which keeps their types small, and so the build quick.

mod api;
mod app;
mod browser;
mod components;
mod pages;
#[cfg(feature = "ssr")]
pub mod server;
mod state;
mod urls;

pub use self::{api::ApiError, app::App};
