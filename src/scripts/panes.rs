//! The panes, from the running server or from a monitor of this command's own.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use model::{Action, Board, Caller, Code, Deed, Pane, PaneId, Refusal, Rights, Seen, Status};
use monitor::Monitor;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tmux::{Socket, Tmux};

use crate::{control::Control, settings::Settings, watching};

pub enum Panes {
    /// It has watched for longer, and so knows more, such as that a command has just ended.
    Server(Control),
    Own(Monitor),
}

impl Panes {
    pub async fn open(settings: &Settings) -> Result<Self> {
        match Control::connect(&settings.folders.state)? {
            Some(control) => Ok(Self::Server(control)),
            None => own_monitor(settings).await.map(Self::Own),
        }
    }

    pub async fn board(&self) -> Result<Board> {
        match self {
            Self::Own(monitor) => Ok(monitor.board()),
            Self::Server(control) => {
                Control::send(control.request(Method::GET, "/api/snapshot?lines=0")).await
            }
        }
    }

    /// The pane as it is now; or, with `statuses`, when it has one of them or after some seconds.
    pub async fn follow(&self, id: &PaneId, statuses: &[Status]) -> Result<Pane> {
        #[derive(Deserialize)]
        struct One {
            pane: Pane,
        }
        match self {
            Self::Own(monitor) => Ok(monitor.follow(id, statuses, Duration::from_secs(60)).await?),
            Self::Server(control) => {
                let statuses: Vec<&str> = statuses.iter().map(|status| status.as_str()).collect();
                let query = [("paneId", id.to_string()), ("for", statuses.join(","))];
                let request = control.request(Method::GET, "/api/pane").query(&query);
                Ok(Control::send::<One>(request).await?.pane)
            }
        }
    }

    /// The pane that this command runs in, if it is a watched one.
    pub async fn caller(&self) -> Result<Option<Pane>> {
        // Its number alone may be that of a pane on another tmux server.
        let Some((number, pid)) = Tmux::new(Socket::Default).calling_process().await else {
            return Ok(None);
        };
        let is_caller = |pane: &Pane| (pane.id.number(), pane.pid) == (number, pid);
        match self.follow(&PaneId::new("", number), &[]).await {
            Ok(pane) if is_caller(&pane) => Ok(Some(pane)),
            _ => Ok(self.board().await?.panes.into_iter().find(is_caller)),
        }
    }

    /// The pane that `--pane` names, or else the caller.
    pub async fn chosen(&self, id: Option<&PaneId>) -> Result<Pane> {
        match id {
            Some(id) => self.follow(id, &[]).await,
            None => (self.caller().await?)
                .context("this is not a tmux pane that is watched; name one with --pane %4"),
        }
    }

    /// Leaves a note on `pane`, or on its session.
    pub async fn note(&self, settings: &Settings, pane: &Pane, deed: Deed) -> Result<()> {
        let monitor = match self {
            Self::Own(monitor) => monitor,
            Self::Server(control) => match post(control, pane, &deed).await {
                // That guards against those who sign in. Whoever runs this has the tmux already.
                Err(error) if is_refusal(&error, Code::ReadOnly) => &own_monitor(settings).await?,
                sent => return sent,
            },
        };
        let caller = Caller { name: "command".to_owned(), device: None, rights: Rights::Full };
        let seen = Seen { uid: Some(pane.uid.clone()), ..Seen::default() };
        Ok(monitor.act(&caller, Action { deed, seen, request_id: None }).await.map(drop)?)
    }
}

async fn own_monitor(settings: &Settings) -> Result<Monitor> {
    let config = watching::config(settings, Arc::new(Vec::new))?;
    Ok(Monitor::start(monitor::Config { read_only: false, ..config }).await)
}

fn is_refusal(error: &anyhow::Error, code: Code) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.code == code)
}

async fn post(control: &Control, pane: &Pane, deed: &Deed) -> Result<()> {
    let (path, mut body) = match deed {
        Deed::TagPane(_, tags) => ("pane/tags", json!({"tags": tags})),
        Deed::TagSession(name, tags) => ("session/tags", json!({"session": name, "tags": tags})),
        Deed::Progress(_, progress) => ("pane/progress", json!({"progress": progress})),
        Deed::Notify(_, words) => ("pane/notify", json!(words)),
        _ => bail!("that is no note"),
    };
    body["paneId"] = json!(pane.id);
    body["uid"] = json!(pane.uid);
    let request = control.request(Method::POST, &format!("/api/{path}")).json(&body);
    Control::send::<Value>(request).await.map(drop)
}
