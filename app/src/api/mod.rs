//! The server functions, under `/fn`. The browser calls each as a Rust function, or posts a form to
//! it; see [`crate::components::ServerForm`].

mod error;
pub mod input;
pub mod json;
pub mod lock;
pub mod notifications;
mod optional_text;
pub mod output;
pub mod panes;
pub mod prompts;
pub mod review;
pub mod sessions;
pub mod settings;
mod target;
pub mod writing;

use std::{pin::pin, time::Duration};

use futures_util::future::{Either, select};
use leptos::prelude::*;
use model::Refusal;

pub use self::{
    error::ApiError,
    json::{ApiResource, resource},
    optional_text::OptionalText,
    target::Target,
};
use crate::browser::sleep;

/// The server answers any action within 10 s. Past that, a request must not arrive at all.
const CALL_TIMEOUT: Duration = Duration::from_secs(12);

/// The name of the form field for one argument of a server function, as in
/// `field!(SendReply.text)`. It fails to compile if the function has no such argument. The items of
/// a list all have its name.
macro_rules! field {
    ($function:ident . $argument:ident) => {{
        let _ = |arguments: $function| arguments.$argument;
        stringify!($argument)
    }};
}
pub(crate) use field;

/// Checks that server functions have the two arguments that a form on a pane fills in by itself.
macro_rules! assert_pane_actions {
    ($($function:ident),*) => {
        $(const _: fn($function) -> (Target, String) = |call| (call.target, call.request);)*
    };
}
use assert_pane_actions;

/// Gives up on a call that gets no answer. Dropping the call aborts its request.
pub async fn with_timeout<T>(
    call: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    if cfg!(feature = "ssr") {
        return call.await;
    }
    match select(pin!(call), pin!(sleep(CALL_TIMEOUT))).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => Err(ApiError::no_answer()),
    }
}

/// The build that is running. A page whose socket has failed asks, to learn if it should reload.
///
/// Pages of every earlier release ask too, so the address and the inner `Result` must stay.
#[server(prefix = "/fn", endpoint = "build")]
pub async fn running_build() -> Result<Result<String, Refusal>, ApiError> {
    Ok(Ok(crate::server::authenticated()?.0.build))
}
