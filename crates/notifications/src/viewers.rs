//! Which device has which pane on screen.

use model::PaneId;
use tokio::sync::watch;

use crate::Audience;

/// A device's id, or `None` for a script, and the pane that it shows.
type Viewer = (Option<String>, PaneId);

#[derive(Default)]
pub struct Viewers(watch::Sender<Vec<Viewer>>);

impl Viewers {
    pub fn add(&self, device: Option<String>, pane: PaneId) -> Viewing {
        let viewer = (device, pane);
        self.0.send_modify(|viewers| viewers.push(viewer.clone()));
        Viewing { viewers: self.0.clone(), viewer }
    }

    /// Whether the audience has the pane on screen. We can't know which device a service such as
    /// ntfy notifies, so for a service any device's screen counts.
    pub fn has(&self, audience: &Audience, pane: &PaneId) -> bool {
        let is_theirs = |device: &Option<String>| match audience {
            Audience::Device(id) => device.as_ref() == Some(id),
            Audience::Service(_) => true,
        };
        self.0.borrow().iter().any(|(device, viewed)| viewed == pane && is_theirs(device))
    }

    pub fn changes(&self) -> watch::Receiver<Vec<Viewer>> {
        self.0.subscribe()
    }
}

/// Holds back a pane's notifications until it is dropped.
pub struct Viewing {
    viewers: watch::Sender<Vec<Viewer>>,
    viewer: Viewer,
}

impl Drop for Viewing {
    fn drop(&mut self) {
        self.viewers.send_modify(|viewers| {
            if let Some(index) = viewers.iter().position(|viewer| *viewer == self.viewer) {
                viewers.swap_remove(index);
            }
        });
    }
}
