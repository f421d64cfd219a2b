//! Turns a failure to start a session into a refusal.

use model::{Code, Refusal};
use watch::unavailable;

pub fn refusal(error: launch::Error) -> Refusal {
    match error {
        launch::Error::Tmux(error) => unavailable(error),
        launch::Error::Disk(refusal) => refusal,
        error => Code::BadRequest.because(error.to_string()),
    }
}
