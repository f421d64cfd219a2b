//! What the `server` crate needs to serve the app: the HTML documents, and the middleware that
//! gathers a page's first data.

mod document;
mod preload;

pub use self::{
    document::{OFFLINE_POLICY, key_page, offline_page, shell, sign_in_page},
    preload::preload,
};
pub use crate::{
    backend::{Services, flash, is_plain_form},
    pages::SignInForm,
    urls::local_page,
};

/// All that a locked device can reach. None of it holds any data.
pub const UNLOCK_PATHS: [&str; 3] = ["/unlock", "/fn/passkey_challenge", "/fn/unlock"];

/// The address of the page that unlocks a device, and then goes on to `next`.
pub fn unlock_page(next: &str) -> String {
    crate::urls::with_query("/unlock", &[("next", next)])
}
