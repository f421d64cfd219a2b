//! The state that every handler gets.

use std::sync::Arc;

use access::Access;
use model::Addresses;
use monitor::Monitor;
use tokio::sync::Semaphore;
use url::Url;

use crate::assets::Assets;

/// What the routes work with.
pub struct Config {
    pub monitor: Monitor,
    pub access: Access,
    pub fleet: fleet::Fleet,
    pub notifier: notifications::Notifier,
    pub assets: Assets,
    /// Where browsers can reach the server.
    pub addresses: Addresses,
    pub public_url: Option<Url>,
    /// Whether the server itself speaks HTTPS.
    pub tls: bool,
    pub read_only: bool,
}

pub struct Shared {
    pub config: Config,
    pub live_slots: Arc<Semaphore>,
}

pub type State = axum::extract::State<Arc<Shared>>;
