//! Lets a page that was left open find out that the server has been upgraded.

use leptos::prelude::*;

use crate::wire::ApiError;

/// Names the build that is running. A page asks whenever its socket fails, as it does on a message
/// from a newer build that the page can't read, and reloads if the build is not its own.
#[server(prefix = "/fn", endpoint = "build", output = crate::wire::json::Json)]
pub async fn running_build() -> Result<String, ApiError> {
    Ok(crate::backend::authenticated()?.0.build)
}
