//! One file or folder for each page. `crate::app` gives each page its address.

mod dashboard;
mod new_session;
mod offline;
mod pane;
mod restore;
mod resume;
mod settings;
mod sign_in;
mod team;
mod tidy;
mod unlock;

#[cfg(feature = "ssr")]
pub use self::sign_in::SignInForm;
pub use self::{
    dashboard::Dashboard, new_session::NewSessionPage, offline::OfflinePage, pane::PanePage,
    restore::RestorePage, resume::ResumePage, settings::SettingsPage, sign_in::SignInPage,
    team::TeamPage, tidy::TidyPage, unlock::UnlockPage,
};
