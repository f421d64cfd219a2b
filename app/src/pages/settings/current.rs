//! The data that all sections of the Settings page share, which follows the server.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::{
        settings::{Settings, read_changed_settings},
        with_timeout,
    },
    browser::{listen_while_mounted, sleep},
    reactive::{effect, memo},
    state::{Connection, use_app_state},
};

/// How often a page that is in view asks what has changed. Commands and other servers change the
/// same files, so the server has no event to pass on.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// The settings as the server last gave them.
#[derive(Clone, Copy)]
pub struct CurrentSettings(pub RwSignal<Settings>);

impl CurrentSettings {
    /// Starts from `loaded`, and follows the server until the calling component is removed.
    pub fn follow(loaded: Settings) -> Self {
        let (settings, connection) = (Self(RwSignal::new(loaded)), use_app_state().connection);
        for event in ["focus", "visibilitychange"] {
            listen_while_mounted(event, move |_| settings.reload());
        }
        effect(move || {
            spawn_local(async move {
                while !settings.0.is_disposed() {
                    sleep(POLL_INTERVAL).await;
                    if connection.try_get_untracked() == Some(Connection::Live)
                        && !document().hidden()
                    {
                        settings.read().await;
                    }
                }
            });
        });
        settings
    }

    /// One part of the settings, as a memo that notifies only when that part changes.
    pub fn part<T>(self, of: fn(&Settings) -> T) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        memo(move || self.0.with(of))
    }

    /// Reads the settings again after a change. The page is updated in place, and keeps its focus.
    pub fn reload(self) {
        spawn_local(self.read());
    }

    async fn read(self) {
        // If the settings change while an answer is on its way, that answer may be the older one.
        while let Some(before) = self.0.try_get_untracked() {
            let read = with_timeout(read_changed_settings(before.version.clone())).await;
            let Ok(Some(new)) = read else { return };
            if self.0.try_with_untracked(|now| *now == before) == Some(true) {
                return self.0.set(new);
            }
        }
    }
}
