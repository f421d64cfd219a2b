//! The document, and the pieces that its sections share.

use axum::{
    http::header,
    response::{Html, IntoResponse, Response},
};
use leptos::prelude::*;
use model::{Caller, Refusal, Rights, Timestamp};

use super::{devices, notifications};
use crate::Config;

/// One rendering, for one caller.
pub struct Page<'a> {
    pub config: &'a Config,
    pub caller: &'a Caller,
    /// The uid of the pane that the mute form starts with.
    pub offered: Option<String>,
}

impl<'a> Page<'a> {
    pub fn new(config: &'a Config, caller: &'a Caller) -> Self {
        Self { config, caller, offered: None }
    }

    pub fn offering(self, offered: Option<String>) -> Self {
        Self { offered, ..self }
    }

    pub fn may_act(&self) -> bool {
        self.caller.rights == Rights::Full
    }

    pub fn render(&self, refusal: Option<&Refusal>, invitation: Option<AnyView>) -> Response {
        let report = self.config.notifier.report(self.caller);
        let troubles = refusal.map(|it| it.error.clone()).into_iter().chain(report.trouble.clone());
        let troubles = troubles.map(|text| view! { <p class="refusal" role="alert">{text}</p> });
        let body = view! {
            <header class="settings-header">
                <a class="tool" href="/" aria-label="All panes">{app::icon("back")}</a>
                <h1>"Settings"</h1>
            </header>
            <main class="settings">
                {troubles.collect_view()}
                {invitation}
                {notifications::this_device(self, &report)}
                {notifications::channels(self, &report)}
                {notifications::mutes(self)}
                {installation()}
                {devices::list(self)}
                {devices::recent_actions(self)}
                <p class="hint">{format!("Agent Monitor {}", env!("CARGO_PKG_VERSION"))}</p>
            </main>
        };
        let document = app::plain_page(self.config.assets.build, "settings.js", body.into_any());
        ([(header::CONTENT_SECURITY_POLICY, app::PLAIN_POLICY)], Html(document)).into_response()
    }
}

/// Only the browser knows how it stands, so `settings.js` fills this in.
fn installation() -> AnyView {
    let content = view! {
        <div class="setting">
            <p id="install-state">"This needs JavaScript."</p>
            <button id="install" class="button" hidden>"Install"</button>
        </div>
        <label class="setting">
            <span>"Keep the screen on" <small id="awake-state">"While the app is in front"</small></span>
            <input id="keep-awake" type="checkbox" disabled />
        </label>
    };
    section("installation", "App", content.into_any())
}

pub fn section(id: &'static str, title: &'static str, content: AnyView) -> AnyView {
    view! {
        <section id=id aria-label=title>
            <h2>{title}</h2>
            <div class="rows">{content}</div>
        </section>
    }
    .into_any()
}

/// A line of the page: what it is, more about that, and any control.
pub fn row(title: String, note: AnyView, control: Option<AnyView>) -> AnyView {
    view! { <div class="setting"><p><bdi>{title}</bdi> " " <small>{note}</small></p> {control}</div> }
        .into_any()
}

/// A button that posts `fields`.
pub fn button(label: &'static str, fields: &[(&'static str, &str)]) -> AnyView {
    let field = |&(name, value): &(&'static str, &str)| {
        view! { <input type="hidden" name=name value=value.to_owned() /> }
    };
    view! {
        <form method="post" action="/settings">
            {fields.iter().map(field).collect_view()}
            <button class="button">{label}</button>
        </form>
    }
    .into_any()
}

pub fn ago(then: Timestamp) -> String {
    match app::age(Timestamp::now(), then) {
        age if age == "now" => "just now".into(),
        age => format!("{age} ago"),
    }
}
