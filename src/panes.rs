//! Reads panes from the running server, or else from a monitor that this command starts.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use model::{
    Action, ActionKind, Board, Caller, Code, Pane, PaneId, Preconditions, Refusal, Rights, Status,
};
use monitor::Monitor;
use server::bodies::{Conditions, Done, NewProgress, OnPane, OnSession, SessionTags, Tags};
use tmux::{Socket, Tmux};

use crate::{control::Control, settings::Settings, watching};

/// Parses a pane's id from an argument: `%4`, or just `4`.
pub fn pane_id(text: &str) -> Result<PaneId, &'static str> {
    PaneId::from_page(text).map_or_else(|| text.parse(), Ok).map_err(|_| "a pane id looks like %4")
}

pub enum Panes {
    /// The server is preferred. It has watched for longer, and so knows more, such as that a
    /// command has just ended.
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
            Self::Server(control) => control.get("/api/snapshot?lines=0").await,
        }
    }

    /// Reads the pane afresh. With `statuses`, waits until the pane has one of them, or until some
    /// seconds have passed.
    pub async fn follow(&self, id: &PaneId, statuses: &[Status]) -> Result<Pane> {
        match self {
            Self::Own(monitor) => Ok(monitor.follow(id, statuses, Duration::from_secs(60)).await?),
            Self::Server(control) => control.pane(id, statuses).await,
        }
    }

    /// The pane that this command runs in, if that pane is watched.
    pub async fn caller(&self) -> Result<Option<Pane>> {
        // The pid is compared too, because a pane on another tmux server may have the same number.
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

    /// Sets tags, progress or a notice on `pane` or its session.
    pub async fn note(&self, settings: &Settings, pane: &Pane, kind: ActionKind) -> Result<()> {
        let preconditions =
            Preconditions { uid: Some(pane.uid.clone()), ..Preconditions::default() };
        let action = Action { kind, preconditions, request_id: None };
        let monitor = match self {
            Self::Own(monitor) => monitor,
            Self::Server(control) => match post_note(control, action.clone()).await {
                // Read-only mode is for those who sign in. Whoever runs this command can already
                // use tmux.
                Err(error) if is_refusal(&error, Code::ReadOnly) => &own_monitor(settings).await?,
                sent => return sent.map(drop),
            },
        };
        let caller = Caller { name: "command".to_owned(), device: None, rights: Rights::Full };
        Ok(monitor.act(&caller, action).await.map(drop)?)
    }
}

async fn own_monitor(settings: &Settings) -> Result<Monitor> {
    let config = watching::config(settings, Arc::new(monitor::Secrets::default))?;
    Ok(Monitor::start(monitor::Config { read_only: false, ..config }).await)
}

fn is_refusal(error: &anyhow::Error, code: Code) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.code == code)
}

async fn post_note(control: &Control, action: Action) -> Result<Done> {
    let Action { kind, preconditions, request_id } = action;
    let conditions = Conditions { preconditions, request_id };
    match kind {
        ActionKind::TagPane(pane_id, tags) => {
            let body = OnPane { pane_id, what: Tags { tags }, conditions };
            control.post("/api/pane/tags", &body).await
        }
        ActionKind::TagSession(session, tags) => {
            let body = SessionTags { on: OnSession { session, conditions }, tags };
            control.post("/api/session/tags", &body).await
        }
        ActionKind::Progress(pane_id, progress) => {
            let body = OnPane { pane_id, what: NewProgress { progress }, conditions };
            control.post("/api/pane/progress", &body).await
        }
        ActionKind::Notify(pane_id, what) => {
            control.post("/api/pane/notify", &OnPane { pane_id, what, conditions }).await
        }
        _ => bail!("that is no note"),
    }
}
