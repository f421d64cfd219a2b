//! Lets a page that was left open find out that the server has been upgraded.

use leptos::prelude::*;
use model::Refusal;

use crate::wire::ApiError;

/// The build that is running. A page whose socket has failed asks, to learn if it should reload.
///
/// Pages of every earlier release ask too, so the address and the inner `Result` must stay.
#[server(prefix = "/fn", endpoint = "build")]
pub async fn running_build() -> Result<Result<String, Refusal>, ApiError> {
    Ok(Ok(crate::backend::authenticated()?.0.build))
}
