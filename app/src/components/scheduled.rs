//! What is to happen later in a pane: its scheduled replies, and the end of its usage limit.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use model::{AddressedReply, Pane, PaneId, ScheduledReply, Timestamp};

use super::{ClockTime, FormAction, ServerForm, chunk};
use crate::{
    api::{
        Target, field, with_timeout,
        writing::{CancelScheduled, ScheduleReply, replies_without_pane},
    },
    browser::copy_on_click,
    display::Icon,
    reactive::{When, effect, live, memo},
    state::{Connection, use_app_state},
};

/// What is sent once a usage limit has reset.
const CONTINUE: &str = "Continue";

/// A reply that is due this soon after the reset takes the place of Continue.
const SOON_AFTER: Duration = Duration::from_secs(10 * 60);

/// By this time after a pane has closed, the server has marked its replies as failed.
const FAILURE_DELAY: Duration = Duration::from_secs(4);

chunk!(later { pub SCHEDULED: Rows(), pub LATER_TIMES: super::reply::LaterTimes() });

/// Whose rows are shown, and any name for that pane.
#[derive(Clone)]
struct Subject(RwSignal<Pane>, Option<String>);

/// Shows a pane's scheduled replies and usage limit, if it has any, in the list and on its page.
#[component]
pub fn Scheduled(
    pane: RwSignal<Pane>,
    /// Names the pane, in a row that is not the pane's own.
    #[prop(optional)]
    place: Option<String>,
) -> impl IntoView {
    let has_any = move || {
        let pane = pane.read();
        !pane.scheduled.is_empty() || pane.usage.as_ref().is_some_and(|usage| usage.limit.is_some())
    };
    let rows = move || {
        provide_context(Subject(pane, place.clone()));
        SCHEDULED.view()
    };
    view! { <When is=has_any>{rows()}</When> }
}

#[component]
fn Rows() -> impl IntoView {
    let Subject(pane, place) = expect_context();
    let key = |reply: &ScheduledReply| (reply.id.clone(), reply.failure.is_some());
    view! {
        <div class="scheduled">
            {place.is_none().then(|| view! { <UsageLimit pane /> })}
            <For each=move || pane.read().scheduled.clone() key let:reply>
                <Row pane=pane.read_untracked().id.clone() reply place=place.clone() />
            </For>
        </div>
    }
    .into_any()
}

#[component]
fn UsageLimit(pane: RwSignal<Pane>) -> impl IntoView {
    let state = use_app_state();
    // The outer option is whether a limit is reached, and the inner option is when the limit
    // resets.
    let limit = memo(move || {
        let limit = pane.read().usage.as_ref()?.limit.clone().filter(|limit| limit.reached)?;
        limit.resets_at.is_none_or(|at| at > state.board.now.get()).then_some(limit.resets_at)
    });
    let is_planned = memo(move || {
        let reset = limit.get().flatten().unwrap_or_default();
        // A paused agent continues by itself, and so may the menu that opens at a limit.
        if pane.read().status.is_at_work() {
            return true;
        }
        let follows = |at: Timestamp| at >= reset && at.since(reset) < SOON_AFTER;
        pane.read()
            .scheduled
            .iter()
            .any(|reply| reply.failure.is_none() && reply.at.is_some_and(follows))
    });
    let is_paused = memo(move || pane.read().paused);
    let row = move |reset: Option<Timestamp>| {
        let offer = reset.filter(|_| !is_planned.get() && state.may_act_on(&pane.read_untracked()));
        let verb = if is_paused.get() { "Continues by itself " } else { "Resets " };
        view! {
            <div class="later limit">
                <Icon name="warning" />
                <p>
                    <b>"Usage limit reached"</b>
                    {reset.map(|at| view! { <small>{verb} <ClockTime at /></small> })}
                </p>
                {offer.map(|reset| view! { <Continue pane reset /> })}
            </div>
        }
    };
    live(move || limit.get().map(row))
}

#[component]
fn Continue(pane: RwSignal<Pane>, reset: Timestamp) -> impl IntoView {
    // Agents give the time without its seconds, so the reply waits for the end of that minute.
    let at = Timestamp(reset.0 - reset.0 % 60_000 + 59_999);
    let target = Signal::derive(move || Target::of(&pane.read()));
    view! {
        <ServerForm action={FormAction::new::<ScheduleReply>()} target>
            <input type="hidden" name=field!(ScheduleReply.text) value=CONTINUE />
            <input type="hidden" name=field!(ScheduleReply.at) value=String::from(at) />
            <input type="hidden" name=field!(ScheduleReply.conversation) value=move || pane.read().conversation.clone() />
            <button class="button main"><span>"Continue " <ClockTime at /></span></button>
        </ServerForm>
    }
    .into_any()
}

/// One reply, with Cancel while it waits, and with Copy and Dismiss once it has failed.
#[component]
fn Row(
    pane: PaneId,
    reply: ScheduledReply,
    /// Names the pane, for a row that is not in the pane's own row or on its page.
    place: Option<String>,
    #[prop(optional)] on_removed: Option<Callback<()>>,
) -> impl IntoView {
    let ScheduledReply { id, text, at, failure, .. } = reply;
    let has_failed = failure.is_some();
    let (class, icon, remove) = match has_failed {
        true => ("later unsent", "warning", "Dismiss"),
        false => ("later", "later", "Cancel"),
    };
    let fate = match (failure, at) {
        (Some(failure), _) => failure.into_any(),
        (None, Some(at)) => view! { "Sends " <ClockTime at /> }.into_any(),
        (None, None) => "Sends when the turn ends".into_any(),
    };
    let copy = has_failed.then(|| {
        let on_click = |event: leptos::ev::MouseEvent| _ = copy_on_click(&event);
        view! { <button class="copy" aria-label="Copy reply" data-text=text.clone() on:click=on_click></button> }
    });
    let action = FormAction::on_success::<CancelScheduled>(move |()| {
        _ = on_removed.map(|callback| callback.try_run(()))
    });
    let form = use_app_state().may_act.then(|| {
        view! {
            <ServerForm action>
                <input type="hidden" name=field!(CancelScheduled.pane) value=pane.to_string() />
                <input type="hidden" name=field!(CancelScheduled.id) value=id />
                <button class="button">{remove}</button>
            </ServerForm>
        }
    });
    view! {
        <div class=class role="group" aria-label="Scheduled reply">
            <Icon name=icon />
            <p>
                {place.map(|place| view! { <small><bdi>{place}</bdi></small> })}
                <b>{fate}</b>
                <q tabindex="0">{text}</q>
            </p>
            {copy}
            {form}
        </div>
    }
    .into_any()
}

/// The replies whose panes have closed or are offline, for the top of the dashboard.
#[component]
pub fn RepliesWithoutPane() -> impl IntoView {
    let (state, replies) = (use_app_state(), RwSignal::new(Vec::new()));
    let fetch = move || {
        spawn_local(async move {
            if let Ok(found) = with_timeout(replies_without_pane()).await {
                replies.try_set(found);
            }
        });
    };
    // The list can change only when a pane with replies goes or comes back.
    let panes = memo(move || {
        state.board.recount.track();
        let entries = state.board.entries.read_untracked();
        entries.iter().filter(|entry| !entry.pane.read_untracked().scheduled.is_empty()).count()
    });
    effect(move || {
        // A memo follows its sources only once it has been read.
        _ = panes.get();
        if state.connection.get() == Connection::Live {
            fetch();
        }
    });
    let has_waiting = memo(move || {
        replies.read().iter().any(|addressed: &AddressedReply| addressed.reply.failure.is_none())
    });
    effect(move || _ = has_waiting.get().then(|| set_timeout(fetch, FAILURE_DELAY)));
    let on_removed = Callback::new(move |()| fetch());
    let row = move |AddressedReply { pane_id, session, reply, .. }| {
        view! { <Row pane=pane_id reply place=Some(format!("To {session}")) on_removed /> }
    };
    let key = |addressed: &AddressedReply| {
        (addressed.reply.id.clone(), addressed.reply.failure.is_some())
    };
    view! { <div class="scheduled"><For each=move || replies.get() key children=row /></div> }
        .into_any()
}
