//! Below a pane's output: the prompt, the keys and the reply box.

use leptos::prelude::*;
use model::PromptKind;

use super::{
    OpenPane,
    key_bar::KeyBar,
    live_keys::{LiveKeys, LiveKeysField},
    quick_bar::QuickBar,
    tabs::Tab,
};
use crate::{
    components::{
        Keyed, Placement, PromptPanel, Scheduled,
        reply::{ReplyBox, use_seen_target},
    },
    reactive::{When, effect, live, memo},
    state::use_app_state,
};

/// The id of the reply box's form. One of its buttons stands in the key bar.
const REPLY_FORM_ID: &str = "reply";

/// The dock's class tells the style sheet which of its parts to show.
#[component]
pub fn Dock() -> impl IntoView {
    let (state, OpenPane { pane, gone, tabs }) = (use_app_state(), expect_context());
    let target = use_seen_target(pane);
    let live_keys = LiveKeys::new(target);
    // What is typed live shows only in the terminal.
    effect(move || _ = live_keys.on.get().then(|| tabs.choose(Tab::Terminal)));
    effect(move || _ = (tabs.shown.get() != Tab::Terminal).then(|| live_keys.on.set(false)));
    let is_offline = move || state.board.offline_machine_of(&pane.read().id).is_some();
    let may_act = memo(move || state.may_act_on(&pane.read()));
    // A teammate's request is shown, and answered, in its lead's pane.
    let asking_lead = memo(move || {
        let pane = pane.read();
        let (team, lead) = (pane.team.as_ref()?, state.board.find(pane.lead()?)?);
        let asks = lead.pane.read().team.as_ref()?.asker == team.member;
        (asks && pane.prompt.is_none()).then_some(lead)
    });
    let ending = memo(move || match (gone.get(), pane.read().dead) {
        (true, _) if is_offline() => Some("This pane's machine is offline."),
        (true, _) => Some("This pane has closed."),
        (_, true) => Some("Its program has ended, so this pane takes no input."),
        _ if state.may_act && !may_act.get() => Some("This pane's machine is read-only."),
        _ => None,
    });
    let class = move || match pane.read().prompt.as_ref().map(|prompt| prompt.kind) {
        _ if gone.get() || pane.read().dead => "dock ended",
        _ if live_keys.on.get() => "dock live",
        Some(PromptKind::Secret) => "dock secret",
        _ if asking_lead.read().is_some() => "dock asking",
        _ if pane.with(|pane| pane.agent.is_some() && pane.accepts_text) => "dock listening",
        Some(_) if !pane.read().accepts_text => "dock asking",
        _ => "dock",
    };
    // The Terminal tab shows what stands in the reply's way, and has the keys to deal with it.
    let on_unconfirmed = Callback::new(move |()| tabs.choose(Tab::Terminal));
    let controls = move || {
        view! {
            <QuickBar pane target />
            <KeyBar target live_keys reply_form=REPLY_FORM_ID />
            <LiveKeysField keys=live_keys />
            <ReplyBox pane target id=REPLY_FORM_ID on_unconfirmed />
        }
    };
    view! {
        <div class=class>
            {live(move || ending.get().map(|text| view! { <p class="ending" role="status">{text}</p> }))}
            <PromptPanel pane placement=Placement::Page />
            <Keyed key=move || Some(asking_lead.get()?.key.to_string())>
                {asking_lead.get().map(|lead| view! { <PromptPanel pane=RwSignal::from(lead.pane) placement=Placement::Page /> })}
            </Keyed>
            <Scheduled pane />
            <When is=may_act>{controls()}</When>
        </div>
    }
    .into_any()
}
