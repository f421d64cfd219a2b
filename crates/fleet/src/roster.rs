//! `fleet.json`: this machine's role in a fleet, and its credentials.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use model::PaneId;
use serde::{Deserialize, Serialize};
use store::{Store, Stored};

use crate::{Error, External, Invite, Part, broker};

/// The name in the hub's certificate. Members trust that one certificate, at whatever address.
pub const SERVER_NAME: &str = "hub.agent-monitor.invalid";

const NAME_LENGTH: usize = 40;
const PASSWORD_BYTES: usize = 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct FleetFile {
    role: Role,
}

impl Stored for FleetFile {
    const FILE: &str = "fleet.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    #[default]
    Alone,
    Hub(Hub),
    Member(Invite),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hub {
    pub broker: Broker,
    /// Each member's password, by its name.
    pub members: BTreeMap<String, String>,
}

/// What the hub needs to run NATS and to connect to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Broker {
    /// `HOST:PORT`
    pub listen: String,
    /// The password of the hub's own NATS user.
    pub password: String,
    pub certificate: String,
    pub key: String,
}

/// Reads and changes this machine's role. A running server follows within a second.
#[derive(Clone)]
pub struct Roster {
    store: Arc<Store<FleetFile>>,
    /// The folder of the files that are generated from `fleet.json`.
    folder: PathBuf,
}

impl Roster {
    /// Opens the roster in the state folder.
    pub fn open(state: &Path) -> Self {
        Self { store: Arc::new(Store::new(state)), folder: state.join("fleet") }
    }

    pub(crate) fn role(&self) -> Result<Role, Error> {
        Ok(self.store.read()?.role.clone())
    }

    /// This machine's role, and the names of the members that it knows.
    pub fn summary(&self) -> Result<(Part, Vec<String>), Error> {
        Ok(match self.role()? {
            Role::Alone => (Part::Alone, Vec::new()),
            Role::Hub(hub) => (Part::Hub, hub.members.into_keys().collect()),
            Role::Member(invite) => (Part::Member, vec![invite.name]),
        })
    }

    /// The passwords that an invite on some screen may show.
    pub fn printable_secrets(&self) -> Option<Vec<String>> {
        Some(match &self.store.read().ok()?.role {
            Role::Hub(hub) => hub.members.values().cloned().collect(),
            Role::Member(invite) => vec![invite.password.clone()],
            _ => Vec::new(),
        })
    }

    /// Makes this machine the hub, and returns where it listens. A hub keeps its members.
    pub fn init(&self, listen: Option<String>) -> Result<String, Error> {
        let made = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()])?;
        let broker = Broker {
            listen: format!("0.0.0.0:{}", broker::DEFAULT_PORT),
            password: new_password()?,
            certificate: made.cert.pem(),
            key: made.signing_key.serialize_pem(),
        };
        self.store.update(|file| {
            if file.role == Role::Alone {
                file.role = Role::Hub(Hub { broker, members: BTreeMap::new() });
            }
        })?;
        self.change_hub(|hub| {
            hub.broker.listen = listen.unwrap_or_else(|| hub.broker.listen.clone());
            Ok(hub.broker.listen.clone())
        })
    }

    /// Gives `name` a new credential, in place of any earlier credential. `urls` turns the address
    /// that our own NATS listens on into the addresses that a member can reach.
    pub fn invite(
        &self,
        name: &str,
        external: Option<&External>,
        urls: impl FnOnce(&str) -> Result<Vec<String>, Error>,
    ) -> Result<Invite, Error> {
        check_name(name)?;
        let (name, password) = (name.to_owned(), new_password()?);
        self.change_hub(|hub| {
            let invite = match external {
                Some(external) => Invite {
                    name,
                    urls: external.urls.clone(),
                    certificate: external.ca.as_deref().map(read).transpose()?,
                    server_name: None,
                    password,
                },
                None => Invite {
                    name,
                    urls: urls(&hub.broker.listen)?,
                    certificate: Some(hub.broker.certificate.clone()),
                    server_name: Some(SERVER_NAME.to_owned()),
                    password,
                },
            };
            hub.members.insert(invite.name.clone(), invite.password.clone());
            Ok(invite)
        })
    }

    /// Ends a member's credential.
    pub fn revoke(&self, name: &str) -> Result<(), Error> {
        self.change_hub(|hub| match hub.members.remove(name) {
            Some(_) => Ok(()),
            None => Err(Error::Refused(format!(
                "no member is called {name:?}; `agent-monitor fleet status` lists them"
            ))),
        })
    }

    /// Makes this machine a member.
    pub fn join(&self, invite: Invite) -> Result<(), Error> {
        self.store.update(|file| match file.role {
            Role::Hub(_) => Err(Error::Refused(
                "this machine is a hub; join on the other machine, or run `agent-monitor fleet leave` first"
                    .to_owned(),
            )),
            _ => {
                file.role = Role::Member(invite);
                Ok(())
            }
        })?
    }

    /// Forgets the fleet and all of its credentials.
    pub fn leave(&self) -> Result<(), Error> {
        self.store.update(|file| file.role = Role::Alone)?;
        match self.folder.exists() {
            true => fs::remove_dir_all(&self.folder).map_err(io(&self.folder)),
            false => Ok(()),
        }
    }

    /// The file that lists the fleet's users for NATS.
    pub fn users_file(&self) -> PathBuf {
        self.folder.join(broker::USERS_FILE)
    }

    /// Replaces a private file that is made from `fleet.json`, and returns its path.
    pub(crate) fn write(&self, name: &str, contents: &str) -> Result<PathBuf, Error> {
        let path = self.folder.join(name);
        if fs::read(&path).is_ok_and(|old| old == contents.as_bytes()) {
            return Ok(path);
        }
        store::replace_locked(&self.folder, name, contents.as_bytes()).map_err(io(&path))?;
        Ok(path)
    }

    fn change_hub<R>(&self, change: impl FnOnce(&mut Hub) -> Result<R, Error>) -> Result<R, Error> {
        let refuse = |why: &str| Err(Error::Refused(why.to_owned()));
        self.store.update(|file| match &mut file.role {
            Role::Hub(hub) => {
                let result = change(hub)?;
                broker::write_config(self, hub)?;
                Ok(result)
            }
            Role::Alone => refuse("this machine is no hub; run `agent-monitor fleet init` first"),
            Role::Member(_) => refuse(
                "this machine is a member; run this on the hub, or `agent-monitor fleet leave` first",
            ),
        })?
    }
}

/// Names are used unquoted in subjects, in NATS's configuration and in pane ids, so few characters
/// are allowed.
pub fn check_name(name: &str) -> Result<(), Error> {
    match (1..=NAME_LENGTH).contains(&name.len()) && name.chars().all(PaneId::fits_scope) {
        true => Ok(()),
        false => Err(Error::Refused(format!(
            "{name:?} is no name for a machine; use 1 to {NAME_LENGTH} letters, digits, - and _"
        ))),
    }
}

pub fn is_password(text: &str) -> bool {
    hex::decode(text).is_ok_and(|bytes| bytes.len() == PASSWORD_BYTES)
}

fn new_password() -> Result<String, Error> {
    let mut bytes = [0; PASSWORD_BYTES];
    getrandom::fill(&mut bytes).map_err(Error::Randomness)?;
    Ok(hex::encode(bytes))
}

fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(io(path))
}

fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}
