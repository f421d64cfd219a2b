//! The Leptos app: every page of Agent Monitor. The server renders a page whole, and the same
//! components then hydrate in the browser and follow the live socket.
//!
//! Imports point one way: a module imports only from those below it in this table.
//!
//! | Module | Holds |
//! |---|---|
//! | `server` | The HTML documents and a page's first data, for the `server` crate. Server only |
//! | `app` | The router, and which pages are chunks of their own |
//! | `pages` | One file or folder for each page |
//! | `components` | What several pages share |
//! | `client` | The live socket, push and passkeys, as the browser runs them |
//! | `state` | The signals that the socket writes and components read |
//! | `api` | The server functions, built for both sides |
//! | `backend` | The current request, and the reading and rendering for it. Server only |
//! | `display` | Views and wording that need no state |
//! | `browser` | Browser interfaces that know nothing of the app's state |
//! | `wire` | The data that the server sends to a page |
//! | `urls` | Reads and builds the addresses of pages |
//! | `reactive` | Effects, memos and live views that keep the wasm small |
//!
//! Messages, Markdown and lines of code become HTML in the `render` crate.
//!
//! A *plain form* is a form that the browser posts by itself, because the wasm has not loaded yet.
//!
//! Components end in `.into_any()`, which keeps their types small, and so the build quick.

mod api;
mod app;
#[cfg(feature = "ssr")]
mod backend;
mod browser;
mod client;
mod components;
mod display;
mod pages;
mod reactive;
#[cfg(feature = "ssr")]
pub mod server;
mod state;
mod urls;
mod wire;

#[cfg(feature = "hydrate")]
pub use self::app::hydrate;
pub use self::{app::App, wire::ApiError};
