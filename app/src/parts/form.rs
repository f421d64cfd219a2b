//! The form behind every action. The browser posts it by itself until the wasm has loaded; after
//! that the same fields go to the same server function, without leaving the page.

use std::sync::Arc;

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use model::{Pane, PaneId};
use wasm_bindgen::JsCast;
use web_sys::{FormData, UrlSearchParams, js_sys::Math};

use crate::{
    browser::{self, call::call},
    route::Route,
    state::State,
};

/// Which kind of [`model::Deed`] a form asks for.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "ssr",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Deed {
    Send,
    Key,
    Answer,
    TagPane,
    TagSession,
    Interrupt,
    SwitchMode,
    /// Erases the pane's draft.
    Discard,
    KillPane,
    KillSession,
}

impl Deed {
    fn name(self) -> &'static str {
        match self {
            Self::Send => "send",
            Self::Key => "key",
            Self::Answer => "answer",
            Self::TagPane => "tag-pane",
            Self::TagSession => "tag-session",
            Self::Interrupt => "interrupt",
            Self::SwitchMode => "switch-mode",
            Self::Discard => "discard",
            Self::KillPane => "kill-pane",
            Self::KillSession => "kill-session",
        }
    }
}

/// The pane that a form acts on, as the person saw it.
#[derive(Clone, PartialEq)]
pub struct Aim {
    pub pane: PaneId,
    pub uid: String,
    pub job: String,
    /// Empty for none.
    pub prompt: String,
}

impl Aim {
    pub fn at(pane: &Pane) -> Self {
        let prompt = pane.prompt.as_ref().map(|prompt| prompt.id.clone()).unwrap_or_default();
        Self { pane: pane.id.clone(), uid: pane.uid.clone(), job: pane.job.clone(), prompt }
    }
}

/// Hears of each outcome: the text that was sent, or `None` for a refusal. It may be called after
/// the form has left the page.
pub type Outcome = Arc<dyn Fn(Option<String>) + Send + Sync>;

/// A form that acts on a pane. The fields that its children may have are those of `server::Form`.
#[component]
pub fn DeedForm(
    deed: Deed,
    aim: Signal<Aim>,
    class: &'static str,
    #[prop(optional)] id: Option<&'static str>,
    /// While this is false, submitting does nothing.
    #[prop(optional)]
    ready: Option<Signal<bool>>,
    #[prop(optional)] then: Option<Outcome>,
    children: Children,
) -> impl IntoView {
    let state = State::get();
    let outbox = Outbox { state, then, queue: Default::default(), unsure: Default::default() };
    let queue = outbox.queue.clone();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        // Keys may be tapped faster than they travel. Any other second tap is a slip.
        let free = deed == Deed::Key || outbox.queue.read_untracked().is_empty();
        if free
            && ready.is_none_or(|ready| ready.get_untracked())
            && let Some(fields) = fields_of(&event)
        {
            outbox.clone().send(fields, deed != Deed::Key);
        }
    };
    let hidden = move || {
        let Aim { pane, uid, job, prompt } = aim.get();
        let back = state.route.get().unwrap_or(Route::Dashboard).path();
        let fields = [
            ("deed", deed.name().into()),
            ("pane", pane.to_string()),
            ("uid", uid),
            ("job", job),
            ("prompt", prompt),
            ("back", back),
            ("page", state.request.get_value()),
        ];
        fields.map(|(name, value)| view! { <input type="hidden" name=name value=value /> })
    };
    view! {
        <form
            id=id
            class=class
            method="post"
            action="/fn/act"
            autocomplete="off"
            aria-busy=move || (!queue.read().is_empty()).then_some("true")
            on:submit=submit
        >
            {hidden}
            {children()}
        </form>
    }
    .into_any()
}

/// What the browser would have posted, as a query string.
fn fields_of(event: &SubmitEvent) -> Option<String> {
    let data = FormData::new_with_form(event.target()?.unchecked_ref()).ok()?;
    let fields = UrlSearchParams::new_with_str_sequence_sequence(&data).ok()?;
    if let Some(button) = event.submitter()
        && let Some(name) = button.get_attribute("name")
    {
        fields.set(&name, &button.get_attribute("value")?);
    }
    Some(fields.to_string().into())
}

/// Posts one form's submissions in order.
#[derive(Clone)]
struct Outbox {
    state: State,
    /// The first is under way.
    queue: ArcRwSignal<Vec<String>>,
    /// A submission that may or may not have arrived, with its request id.
    unsure: ArcStoredValue<Option<(String, String)>>,
    then: Option<Outcome>,
}

impl Outbox {
    /// With `once`, trying an unanswered submission again can't make it happen twice.
    fn send(self, fields: String, once: bool) {
        self.state.notice.set(None);
        self.queue.write().push(fields);
        if self.queue.read_untracked().len() > 1 {
            return;
        }
        spawn_local(async move {
            while let Some(fields) = self.queue.with_untracked(|queue| queue.first().cloned()) {
                let sent = self.post(fields, once).await;
                // What was queued behind a refusal is dropped: nothing is sent later by itself.
                self.queue.update(|queue| {
                    _ = queue.drain(..if sent.is_some() { 1 } else { queue.len() })
                });
                self.then.iter().for_each(|then| then(sent.clone()));
            }
        });
    }

    async fn post(&self, body: String, once: bool) -> Option<String> {
        let earlier = self.unsure.write_value().take().filter(|(unsure, _)| *unsure == body);
        let fresh = || format!("{}-{}", browser::now(), (Math::random() * 1e15) as u64);
        let request = earlier.map_or_else(fresh, |(_, request)| request);
        let fields = UrlSearchParams::new_with_str(&body).ok()?;
        fields.set("request", &request);
        match call::<()>("act", &fields).await {
            Ok(()) => Some(fields.get("text").unwrap_or_default()),
            Err(refusal) => {
                if once && refusal == browser::call::unanswered() {
                    self.unsure.set_value(Some((body, request)));
                }
                self.state.notice.set(Some(refusal.error));
                None
            }
        }
    }
}
