//! One file or folder for each page. `crate::app` gives each page its address.

mod dashboard;
mod new_session;
#[cfg(feature = "ssr")]
mod offline;
mod pane;
mod restore;
mod resume;
mod settings;
#[cfg(feature = "ssr")]
mod sign_in;
mod team;
mod tidy;
mod unlock;

#[cfg(feature = "hydrate")]
pub use self::pane::CHANGES;
pub use self::{
    dashboard::Dashboard, new_session::NewSessionPage, pane::PanePage, restore::RestorePage,
    resume::ResumePage, settings::SettingsPage, team::TeamPage, tidy::TidyPage, unlock::UnlockPage,
};
#[cfg(feature = "ssr")]
pub use self::{
    offline::OfflinePage,
    sign_in::{SignInForm, SignInPage},
};
