//! Kills several sessions: a list to tick, and then one confirmation that shows what runs in them.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use axum::{
    Extension, Form,
    response::{IntoResponse, Redirect, Response},
};
use futures_util::future::join_all;
use leptos::prelude::*;
use model::{Action, Caller, Code, Deed, Pane, Refusal, Rights, Seen, Status, Timestamp};

use super::{Sheet, icon, section};
use crate::{Config, State};

const TITLE: &str = "Tidy up sessions";

/// Each `session` field is one [`Session::mark`].
type Marks = Form<Vec<(String, String)>>;

/// One session's panes. There is at least one.
struct Session(Vec<Pane>);

impl Session {
    /// The longest quiet first.
    fn all(config: &Config) -> Vec<Self> {
        let mut sessions = BTreeMap::<_, Vec<Pane>>::new();
        for pane in config.monitor.board().panes {
            sessions
                .entry((pane.id.scope().to_owned(), pane.session.clone()))
                .or_default()
                .push(pane);
        }
        let mut sessions: Vec<Self> = sessions.into_values().map(Self).collect();
        sessions.sort_by_key(Self::last_output);
        sessions
    }

    fn last_output(&self) -> Timestamp {
        self.0.iter().map(|pane| pane.updated_at).max().unwrap_or_default()
    }

    /// Names it as it was shown: another pane, program or turn of work in it makes another mark.
    fn mark(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for pane in &self.0 {
            (&pane.session, &pane.uid, &pane.job, is_busy(pane)).hash(&mut hasher);
        }
        format!("{:x}", hasher.finish())
    }

    async fn kill(self, config: &Config, caller: &Caller) -> Result<(), Refusal> {
        let Pane { session, uid, .. } = self.0[0].clone();
        let seen = Seen { uid: Some(uid), ..Seen::default() };
        let action = Action { deed: Deed::KillSession(session), seen, request_id: None };
        let named = |it: Refusal| it.code.because(format!("{}: {it}", self.name()));
        config.monitor.act(caller, action).await.map(drop).map_err(named)
    }

    /// With its machine or tmux server, unless that is the first.
    fn name(&self) -> String {
        match (&self.0[0].session, self.0[0].id.scope()) {
            (name, "") => name.clone(),
            (name, scope) => format!("{name} on {scope}"),
        }
    }
}

fn is_busy(pane: &Pane) -> bool {
    matches!(pane.status, Status::Running | Status::Waiting)
}

fn read_only() -> Refusal {
    Code::ReadOnly.because("read-only access can't kill a session")
}

/// The marked sessions, unless one of them is no longer as it was shown.
fn marked(config: &Config, marks: &[(String, String)]) -> Result<Vec<Session>, Refusal> {
    let mut sessions = Session::all(config);
    sessions.retain(|session| is_marked(session, marks));
    if sessions.len() < marks.len() {
        return Err(Code::Stale
            .because("one of those sessions has changed, so none was killed; look again"));
    }
    Ok(sessions)
}

fn is_marked(session: &Session, marks: &[(String, String)]) -> bool {
    let own = session.mark();
    marks.iter().any(|(_, mark)| *mark == own)
}

pub async fn show(shared: State, caller: Extension<Caller>, Form(mut marks): Marks) -> Response {
    let config = &shared.config;
    marks.retain(|(name, _)| name == "session");
    if caller.rights != Rights::Full {
        let sheet = Sheet { title: TITLE, back: "/".into(), refusals: vec![read_only()] };
        return sheet.around(config, ().into_any());
    }
    match marked(config, &marks) {
        Ok(sessions) if !sessions.is_empty() => confirmation(config, &sessions),
        outcome => list(config, &marks, outcome.err().into_iter().collect()),
    }
}

pub async fn kill(shared: State, caller: Extension<Caller>, Form(marks): Marks) -> Response {
    let config = &shared.config;
    let refusals: Vec<Refusal> = match marked(config, &marks) {
        Ok(sessions) => {
            let kills: Vec<_> = sessions.into_iter().map(|it| it.kill(config, &caller)).collect();
            join_all(kills).await.into_iter().filter_map(Result::err).collect()
        }
        Err(refusal) => vec![refusal],
    };
    if refusals.is_empty() {
        Redirect::to("/").into_response()
    } else {
        list(config, &marks, refusals)
    }
}

fn list(config: &Config, marks: &[(String, String)], refusals: Vec<Refusal>) -> Response {
    let row = |session: &Session| {
        let programs: Vec<String> = session.0.iter().map(app::program).collect();
        let note = match app::age(Timestamp::now(), session.last_output()).as_str() {
            "now" => programs.join(", "),
            age => format!("{} · quiet for {age}", programs.join(", ")),
        };
        let most_urgent = session.0.iter().min_by_key(|pane| (!is_busy(pane), pane.status));
        view! {
            <label class="setting">
                <input type="checkbox" name="session" value=session.mark() checked=is_marked(session, marks) />
                <span><bdi>{session.name()}</bdi> " " <small>{note}</small></span>
                {most_urgent.map(status)}
            </label>
        }
        .into_any()
    };
    let content = match section("Longest quiet first".into(), Session::all(config).iter().map(row).collect()) {
        Some(rows) => view! { <form action="/tidy">{rows} <button class="button danger">"Kill selected…"</button></form> }.into_any(),
        None => view! { <p class="hint">"There are no sessions."</p> }.into_any(),
    };
    Sheet { title: TITLE, back: "/".into(), refusals }.around(config, content)
}

fn confirmation(config: &Config, sessions: &[Session]) -> Response {
    let pane = |pane: &Pane| {
        let (program, place) = (app::program(pane), format!("{} · {}", pane.reason, pane.path));
        view! { <div class="setting"><span><bdi>{program}</bdi> " " <small>{place}</small></span> {status(pane)}</div> }.into_any()
    };
    let one = |session: &Session| {
        view! {
            <input type="hidden" name="session" value=session.mark() />
            {section(session.name(), session.0.iter().map(pane).collect())}
        }
    };
    let label =
        format!("Kill {} session{}", sessions.len(), if sessions.len() == 1 { "" } else { "s" });
    let content = view! {
        <form method="post" action="/tidy">
            <p>"This ends the following, and can't be undone."</p>
            {sessions.iter().map(one).collect_view()}
            <div class="confirm">
                <a class="button" href="/tidy">"Cancel"</a>
                <button class="button destroy">{label}</button>
            </div>
        </form>
    };
    Sheet { title: "Kill these sessions?", back: "/tidy".into(), refusals: Vec::new() }
        .around(config, content.into_any())
}

fn status(pane: &Pane) -> AnyView {
    view! { <b class="status" data-status=pane.status.as_str()>{icon("status")} {app::status_word(pane.status)}</b> }.into_any()
}
