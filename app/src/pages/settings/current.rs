//! The data that all sections of the Settings page share.

use leptos::{prelude::*, task::spawn_local};

use crate::api::{
    settings::{Settings, read_settings},
    with_timeout,
};

/// The settings as the server last gave them.
#[derive(Clone, Copy)]
pub struct CurrentSettings(pub RwSignal<Settings>);

impl CurrentSettings {
    /// One part of the settings, as a memo that notifies only when that part changes.
    pub fn part<T>(self, of: fn(&Settings) -> T) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.0.with(of))
    }

    /// Reads the settings again after a change. The page is updated in place, and keeps its focus.
    pub fn reload(self) {
        spawn_local(async move {
            if let Ok(settings) = with_timeout(read_settings()).await {
                self.0.try_set(settings);
            }
        });
    }
}
