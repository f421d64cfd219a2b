//! What this device hears, how each channel is doing, and what is muted.

use std::collections::HashSet;

use leptos::prelude::*;
use model::Pane;
use notify::{Attempt, Audience, Channel, Extent, Kind, Report};

use super::page::{Page, ago, button, row, section};

/// `settings.js` says what push still needs here, and shows the button that can work.
pub fn this_device(page: &Page, report: &Report) -> Option<AnyView> {
    let (id, notifier) = (page.caller.device.as_ref()?, &page.config.notifier);
    let own = Audience::Device(id.clone());
    let is_on = report.channels.iter().any(|channel| channel.id == own && channel.active);
    let preferences = notifier.preferences(id);
    let tick = |name: &'static str, (title, note): (&'static str, &'static str), on, fixed| {
        view! {
            <label class="setting">
                <span>{title} " " <small>{note}</small></span>
                <input type="checkbox" name=name checked=on disabled=fixed />
            </label>
        }
    };
    let kind =
        |kind| tick(Kind::as_str(kind), words(kind), !preferences.off.contains(&kind), false);
    let names = ("Names only", "Leave out commands, questions and output");
    let always = notifier.config().names_only;
    let choices = is_on.then(|| {
        view! {
            <form id="preferences" method="post" action="/settings">
                <input type="hidden" name="do" value="prefer" />
                {Kind::ALL.map(kind)}
                {tick("names-only", names, preferences.names_only || always, always)}
            </form>
        }
    });
    let content = view! {
        <div id="push" class="setting" data-on=is_on.to_string()>
            <p id="push-state" role="status">"This needs JavaScript."</p>
            <button id="push-on" class="button main" hidden>"Turn on"</button>
            <button id="push-off" class="button" hidden>"Turn off"</button>
        </div>
        {choices}
    };
    Some(section("notifications", "Notifications on this device", content.into_any()))
}

fn words(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Waiting => ("Waiting", "A pane needs an answer"),
        Kind::Failed => ("Failed", "A turn or a command ended in an error"),
        Kind::Done => ("Done", "After long work, work that you sent, or with a question"),
        Kind::Notice => ("Messages", "What a program or a script sends itself"),
    }
}

pub fn channels(page: &Page, report: &Report) -> Option<AnyView> {
    let own = page.caller.device.clone().map(Audience::Device);
    let entry = |Channel { id, name, active, last }: &Channel| {
        let result = match last {
            None => "Nothing sent since the server started".into_any(),
            Some(Attempt { at, error: None }) => format!("Sent {}", ago(*at)).into_any(),
            Some(Attempt { at, error: Some(error) }) => {
                view! { <span class="failure">{format!("Failed {}: {error}", ago(*at))}</span> }
                    .into_any()
            }
        };
        let name = if Some(id) == own.as_ref() { "This device" } else { name };
        let id = String::from(id.clone());
        let test = active.then(|| button("Test", &[("do", "test"), ("channel", &id)]));
        row(name.to_owned(), result, test)
    };
    let config = page.config.notifier.config();
    let unset = [
        ("ntfy", config.ntfy.is_none(), "Off. Set NTFY_URL; it needs no HTTPS here"),
        ("Webhook", config.webhook.is_none(), "Off. Set WEBHOOK_URL"),
    ];
    let unset = unset.into_iter().filter(|(_, is_off, _)| *is_off && page.may_act());
    let unset = unset.map(|(name, _, note)| row(name.into(), note.into_any(), None));
    let rows: Vec<_> = report.channels.iter().map(entry).chain(unset).collect();
    (!rows.is_empty()).then(|| section("channels", "Channels", rows.into_any()))
}

pub fn mutes(page: &Page) -> Option<AnyView> {
    let panes = page.may_act().then(|| page.config.monitor.board().panes)?;
    let notifier = &page.config.notifier;
    let place = |pane: &Pane, name: &str| match pane.id.scope() {
        "" => name.to_owned(),
        scope => format!("{scope}/{name}"),
    };
    let describe = |pane: &Pane| format!("{} · {}", place(pane, &pane.target), pane.command);

    let (mut sessions, mut rows) = (HashSet::new(), Vec::new());
    for pane in &panes {
        let unmute = |extent| {
            Some(button("Unmute", &[("do", "unmute"), ("uid", &pane.uid), ("extent", extent)]))
        };
        let session = place(pane, &pane.session);
        if sessions.insert(session.clone()) && notifier.is_muted(pane, Extent::Session) {
            rows.push(row(session, "The whole session".into_any(), unmute("session")));
        }
        if notifier.is_muted(pane, Extent::Pane) {
            rows.push(row(describe(pane), "One pane".into_any(), unmute("pane")));
        }
    }
    let option = |pane: &Pane| {
        let is_offered = page.offered.as_ref() == Some(&pane.uid);
        view! { <option value=pane.uid.clone() selected=is_offered>{describe(pane)}</option> }
    };
    let content = view! {
        {rows}
        <form class="setting mute" method="post" action="/settings">
            <input type="hidden" name="do" value="mute" />
            <select class="field" name="uid" aria-label="Pane to mute" required>
                {panes.iter().map(option).collect_view()}
            </select>
            <button class="button" name="extent" value="pane">"Mute pane"</button>
            <button class="button" name="extent" value="session">"Mute session"</button>
        </form>
    };
    (!panes.is_empty()).then(|| section("muted", "Muted, for every device", content.into_any()))
}
