//! The server functions, under `/fn`. The browser calls each as a Rust function, or posts a form to
//! it; see [`crate::components::ServerForm`].

pub mod build;
mod call;
pub mod input;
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

pub use self::{
    call::{ApiResource, CALL_TIMEOUT, parse_answer, resource, send, with_timeout},
    optional_text::OptionalText,
    target::Target,
};

/// The name of the form field for one argument of a server function, as in
/// `field!(SendReply.text)`. It fails to compile if the function has no such argument. Every item
/// of a list has the list's name.
macro_rules! field {
    ($function:ident . $argument:ident) => {{
        let _ = |arguments: $function| arguments.$argument;
        stringify!($argument)
    }};
}
pub(crate) use field;

/// Checks that server functions have `target` and `request`, the two arguments that a pane's form
/// fills in by itself.
macro_rules! assert_pane_actions {
    ($($function:ident),*) => {
        $(const _: fn($function) -> (Target, String) = |call| (call.target, call.request);)*
    };
}
use assert_pane_actions;
