//! New session: first a folder, and then a launcher and a first message.

use axum::{
    Extension, Form,
    response::{IntoResponse, Redirect, Response},
};
use leptos::{nonce::Nonce, prelude::*};
use model::{Action, Caller, Deed, Launcher, Machine, NewSession, Places, Query, Refusal, Seen};
use serde::Deserialize;

use super::{Sheet, icon, section};
use crate::{Config, State};

/// Another machine's answer may be here before the news of its pane.
const LISTING_TIME: std::time::Duration = std::time::Duration::from_secs(2);

/// The address's query, and the last form's fields.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    /// Empty for this one.
    machine: String,
    /// The folder that is being browsed.
    browse: String,
    /// The folder that has been chosen.
    path: String,
    launcher: String,
    text: String,
    /// Names one rendering of the form, so that a double tap starts one session.
    request: String,
}

impl Fields {
    fn link(&self, name: &str, value: &str) -> String {
        let pairs = [("machine", self.machine.as_str()), (name, value)];
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        format!("/new?{}", query.extend_pairs(pairs.iter().filter(|it| !it.1.is_empty())).finish())
    }
}

fn given(field: &str) -> Option<String> {
    (!field.is_empty()).then(|| field.to_owned())
}

pub async fn show(
    shared: State,
    caller: Extension<Caller>,
    Form(fields): Form<Fields>,
) -> Response {
    // A link must not put words in the person's mouth.
    page(&shared.config, &caller, Fields { text: String::new(), ..fields }, Vec::new()).await
}

pub async fn start(
    shared: State,
    caller: Extension<Caller>,
    Form(fields): Form<Fields>,
) -> Response {
    let Fields { launcher, path, .. } = fields.clone();
    let deed = Deed::NewSession(NewSession { launcher, path, text: given(&fields.text) });
    let seen = Seen { machine: given(&fields.machine), ..Seen::default() };
    let monitor = &shared.config.monitor;
    match monitor.act(&caller, Action { deed, seen, request_id: given(&fields.request) }).await {
        Ok(pane) => {
            let mut state = monitor.subscribe();
            let listed =
                state.wait_for(|state| state.all().any(|it| Some(&it.id) == pane.as_ref()));
            _ = tokio::time::timeout(LISTING_TIME, listed).await;
            Redirect::to(&pane.map_or("/".into(), |pane| pane.page())).into_response()
        }
        Err(refusal) => page(&shared.config, &caller, fields, vec![refusal]).await,
    }
}

async fn places(
    config: &Config,
    caller: &Caller,
    machine: Option<String>,
    folder: Option<String>,
) -> Result<Places, Refusal> {
    config.monitor.query(caller, Query::Places { machine, folder }).await?.try_into()
}

async fn page(
    config: &Config,
    caller: &Caller,
    fields: Fields,
    mut refusals: Vec<Refusal>,
) -> Response {
    let places = |folder| places(config, caller, given(&fields.machine), folder);
    let mut chosen = given(fields.path.trim());
    let mut found = places(chosen.clone().or(given(&fields.browse))).await;
    if let Err(refusal) = found {
        refusals.extend(refusals.is_empty().then_some(refusal));
        // With a message to lose, the form stays. Otherwise it is time to pick another folder.
        chosen = chosen.filter(|_| !fields.text.is_empty());
        found = places(None)
            .await
            .map(|it| Places { folder: chosen.clone().unwrap_or(it.folder), ..it });
    }
    let (back, content) = match found {
        Ok(places) if chosen.is_some() => (fields.link("", ""), launch_form(&fields, places)),
        found => {
            let machines = machines(&fields, config.monitor.board().machines);
            (
                "/".into(),
                view! { {machines} {found.ok().map(|it| folders(&fields, it))} }.into_any(),
            )
        }
    };
    Sheet { title: "New session", back, refusals }.around(config, content)
}

/// The first is the hub itself.
fn machines(fields: &Fields, machines: Vec<Machine>) -> Option<AnyView> {
    let row = |(index, Machine { name, .. }): (usize, Machine)| {
        let current = name == fields.machine || index == 0 && fields.machine.is_empty();
        let href = Fields::default().link("machine", &name);
        view! { <a class="button" href=href aria-current=current.then_some("true")>{name}</a> }
    };
    let rows: Vec<_> = machines.into_iter().filter(|it| it.online).enumerate().map(row).collect();
    (!rows.is_empty())
        .then(|| view! { <nav class="choices" aria-label="Machine">{rows}</nav> }.into_any())
}

fn folders(fields: &Fields, Places { recent, folder, folders, more, .. }: Places) -> AnyView {
    let row = |href: String, sign: &'static str, name: &str, note: &str| {
        let (name, note) = (name.to_owned(), note.to_owned());
        view! { <a class="setting" href=href>{icon(sign)} <span><bdi>{name}</bdi> " " <small>{note}</small></span></a> }
            .into_any()
    };
    let recent = recent.iter().filter(|_| fields.browse.is_empty()).map(|path| {
        let name = path.rsplit('/').next().filter(|name| *name != "~").unwrap_or("Home folder");
        row(fields.link("path", path), "clock", name, path)
    });
    let here = row(fields.link("path", &folder), "plus", "Start here", &folder);
    let up =
        folder.rsplit_once('/').map(|(above, _)| row(fields.link("browse", above), "up", "Up", ""));
    let inside = folders
        .iter()
        .map(|name| row(fields.link("browse", &format!("{folder}/{name}")), "folder", name, ""));
    let more = more.then(|| {
        view! { <p class="setting hint">"It has more folders. Type a path above."</p> }.into_any()
    });
    let browsed = [here].into_iter().chain(up).chain(inside).chain(more).collect();
    view! {
        {section("Recent folders".into(), recent.collect())}
        <form class="line" action="/new">
            <input type="hidden" name="machine" value=fields.machine.clone() />
            <input class="field" name="path" value=fields.path.clone() aria-label="Folder" placeholder="Type a path, such as ~/shop" required autocapitalize="none" autocomplete="off" spellcheck="false" />
            <button class="button">"Next"</button>
        </form>
        {section("Browse".into(), browsed)}
    }
    .into_any()
}

fn launch_form(fields: &Fields, places: Places) -> AnyView {
    let row = |(index, Launcher { name, command }): (usize, Launcher)| {
        let checked = name == fields.launcher || index == 0 && fields.launcher.is_empty();
        let (value, command) = (name.clone(), given(&command).unwrap_or("Only your shell".into()));
        view! {
            <label class="setting">
                <input type="radio" name="launcher" value=value checked=checked />
                <span><b>{name}</b> " " <small><code>{command}</code></small></span>
            </label>
        }
        .into_any()
    };
    let place = given(&fields.machine).map(|name| format!(" on {name}")).unwrap_or_default();
    let title = format!("Run in {}{place}", places.folder);
    view! {
        <form method="post" action="/new" autocomplete="off">
            <input type="hidden" name="machine" value=fields.machine.clone() />
            <input type="hidden" name="path" value=places.folder />
            <input type="hidden" name="request" value=Nonce::new().to_string() />
            {section(title, places.launchers.into_iter().enumerate().map(row).collect())}
            <label>
                <h2>"First message, if you like"</h2>
                <textarea class="field" name="text" rows="4" inner_html=app::as_markup(&fields.text)></textarea>
                <small>"It is sent once the agent is ready. You answer any trust dialog yourself."</small>
            </label>
            <button class="button main">"Start"</button>
        </form>
    }
    .into_any()
}
