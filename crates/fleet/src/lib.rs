//! Several machines on one dashboard, over NATS.
//!
//! A member reports its panes to the hub as it would to a page, and runs the hub's requests through
//! its own gate. Commands change the [`Roster`], and the running [`Fleet`] follows the changes.
//! NATS does the transport, the authentication and the reconnecting.

mod broker;
mod hub;
mod invite;
mod member;
mod nats;
mod parts;
mod roster;
mod status;
mod wire;

use std::{future::pending, io, path::PathBuf, time::Duration};

use monitor::{Monitor, Supervised, supervise};
use tokio::{sync::watch, time::sleep};

use crate::roster::Role;
pub use crate::{
    broker::{INSTALL_ADVICE, find_program},
    invite::Invite,
    nats::External,
    roster::Roster,
    status::{MemberStatus, Part, Status},
};

/// How often a running server checks the roster for a command's change. Each check is one `stat`.
const ROSTER_INTERVAL: Duration = Duration::from_secs(1);

/// Why something about the fleet could not be done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("can't use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("can't make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error("the system gave no randomness: {0}")]
    Randomness(getrandom::Error),
}

/// This machine's running hub or member, if it is in a fleet.
#[derive(Clone)]
pub struct Fleet(watch::Receiver<Status>);

impl Fleet {
    /// Acts in the role that `roster` gives this machine, and switches whenever the role changes.
    pub fn start(roster: Roster, external: Option<External>, monitor: Monitor) -> Self {
        let (status, watched) = watch::channel(Status::default());
        supervise(FleetTask { roster, external, monitor, status });
        Self(watched)
    }

    /// Who is connected now.
    pub fn status(&self) -> Status {
        self.0.borrow().clone()
    }
}

struct FleetTask {
    roster: Roster,
    external: Option<External>,
    monitor: Monitor,
    status: watch::Sender<Status>,
}

impl Supervised for FleetTask {
    const NAME: &str = "the task that talks to the fleet";

    async fn run(&mut self) {
        let Self { roster, external, monitor, status } = &*self;
        loop {
            let role = roster.role().map_err(|error| error.to_string());
            tokio::select! {
                () = run_role(&role, roster, external.as_ref(), monitor, status) => {}
                () = change_of(&role, roster) => {}
            }
        }
    }
}

/// Acts as a hub or a member. Never returns, even after a failure.
async fn run_role(
    role: &Result<Role, String>,
    roster: &Roster,
    external: Option<&External>,
    monitor: &Monitor,
    status: &watch::Sender<Status>,
) {
    status.send_replace(Status::default());
    let ended = match role {
        Ok(Role::Alone) => Ok(()),
        Ok(Role::Hub(own)) => Box::pin(hub::run(own, roster, external, monitor, status)).await,
        Ok(Role::Member(invite)) => member::run(invite, roster, monitor, status).await,
        Err(error) => Err(Error::Refused(error.clone())),
    };
    if let Err(error) = ended {
        tracing::warn!("the fleet is off: {error}");
        status.send_modify(|status| status.problem = Some(error.to_string()));
    }
    pending().await
}

/// Returns once the machine's role has changed. A change to a hub's members is left to the hub, and
/// a roster that can't be read is ignored.
async fn change_of(role: &Result<Role, String>, roster: &Roster) {
    loop {
        sleep(ROSTER_INTERVAL).await;
        match (role, roster.role()) {
            (Ok(Role::Hub(old)), Ok(Role::Hub(new))) if old.broker == new.broker => {}
            (Ok(old), Ok(new)) if *old == new => {}
            (_, Err(_)) => {}
            _ => return,
        }
    }
}
