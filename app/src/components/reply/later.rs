//! Send later: a button beside Send, and the sheet in which a time is chosen.

use leptos::{html::Div, prelude::*};
use model::{Pane, Timestamp};
use web_sys::js_sys::Date;

use super::{ReplyField, draft::ReplyDraft};
use crate::{
    api::{Target, field, writing::ScheduleReply},
    browser,
    components::{ClockTime, FormAction, ServerForm, clock_time::date_of, scheduled::LATER_TIMES},
    display::Icon,
    reactive::{When, effect, live},
    wire::ApiError,
};

const MINUTE: u64 = 60_000;

/// The delays that are offered as buttons.
const WAITS: [(&str, u64); 2] = [("In 30 minutes", 30 * MINUTE), ("In 2 hours", 120 * MINUTE)];

#[derive(Clone, Copy)]
pub struct LaterSheet {
    element: NodeRef<Div>,
    /// The reply as it was when the sheet opened, and that moment.
    opened: RwSignal<Option<(String, Timestamp)>>,
    /// Whether the last choice got no answer. The sheet then offers the same times again, so that a
    /// retry schedules the reply only once.
    is_unanswered: StoredValue<bool>,
}

impl LaterSheet {
    pub fn new() -> Self {
        Self {
            element: NodeRef::new(),
            opened: RwSignal::new(None),
            is_unanswered: StoredValue::new(false),
        }
    }

    fn open(self, field: ReplyField) {
        let text = field.element().map(|area| area.value()).unwrap_or_default();
        let is_same = self.opened.read_untracked().as_ref().is_some_and(|(then, _)| *then == text);
        if !(is_same && self.is_unanswered.get_value()) {
            self.opened.set(Some((text, Timestamp(browser::now()))));
        }
        self.element.get_untracked().map(|sheet| sheet.show_popover());
    }

    fn close(self) {
        self.element.try_get_untracked().flatten().map(|sheet| sheet.hide_popover());
    }
}

/// The button shows once there is text to send. A reply with an image can't be scheduled, since the
/// image is in the pane already.
#[component]
pub fn LaterButton(pane: RwSignal<Pane>, draft: ReplyDraft, sheet: LaterSheet) -> impl IntoView {
    let field = expect_context::<ReplyField>();
    // The draft has a job only while it has text, and so the effect also waits for the wasm.
    let is_offered = RwSignal::new(false);
    effect(move || {
        let takes_it = pane.with(|pane| pane.agent.is_some() && pane.attachments() == 0);
        is_offered.set(takes_it && draft.job.read().is_some());
    });
    view! {
        <button type="button" class="tool send-later" aria-label="Send later" hidden=move || !is_offered.get() on:click=move |_| sheet.open(field)>
            <Icon name="later" />
        </button>
    }
    .into_any()
}

/// The reply that the sheet is for, as context.
#[derive(Clone, Copy)]
struct Reply {
    pane: RwSignal<Pane>,
    target: Signal<Target>,
    draft: ReplyDraft,
    sheet: LaterSheet,
}

#[component]
pub fn LaterChoices(
    pane: RwSignal<Pane>,
    target: Signal<Target>,
    draft: ReplyDraft,
    sheet: LaterSheet,
) -> impl IntoView {
    provide_context(Reply { pane, target, draft, sheet });
    view! {
        <div node_ref=sheet.element class="sheet later-sheet" popover="auto" role="dialog" aria-label="Send later">
            <h2>"Send later"</h2>
            <When is=move || sheet.opened.read().is_some()>{LATER_TIMES.view()}</When>
        </div>
    }
    .into_any()
}

#[component]
pub fn LaterTimes() -> impl IntoView {
    let Reply { pane, target, draft, sheet } = expect_context();
    let uid = pane.read_untracked().uid.clone();
    let action = FormAction::on_result::<ScheduleReply>(move |sent, result| {
        sheet.close();
        sheet.is_unanswered.try_set_value(result.as_ref().is_err_and(ApiError::is_no_answer));
        if result.is_ok() {
            draft.remove_sent(&uid, &sent.get(field!(ScheduleReply.text)));
        }
    });
    let form = move || {
        let ((text, now), action) = (sheet.opened.get()?, action.clone());
        Some(view! { <ServerForm action target class="times"><Times pane text now /></ServerForm> })
    };
    let promise = move || match pane.read().conversation {
        Some(_) => {
            "It goes only to this agent and conversation, and only into an empty input box. If it can't, you are told."
        }
        None => {
            "It goes only to this agent, and only into an empty input box. If it can't, you are told. This agent has not said which conversation it is in, so a change of conversation may go unnoticed."
        }
    };
    view! { {live(form)} <p>{live(promise)}</p> }.into_any()
}

#[component]
fn Times(pane: RwSignal<Pane>, text: String, now: Timestamp) -> impl IntoView {
    let conversation = pane.read_untracked().conversation.clone();
    let is_working = pane.read_untracked().status.is_at_work();
    let wait = |(label, wait): (&'static str, u64)| {
        let at = Timestamp(now.0 + wait);
        view! {
            <button class="answer" name=field!(ScheduleReply.at) value=String::from(at)>
                <span class="label">{label}</span> " " <small><ClockTime at /></small>
            </button>
        }
    };
    let suggested = as_field_value(Timestamp(now.0 + 60 * MINUTE));
    let chosen = RwSignal::new(from_field_value(&suggested));
    // Enter in the field would press the form's first button, and not the one beside it.
    let ignore_enter = |event: leptos::ev::KeyboardEvent| {
        _ = (event.key() == "Enter").then(|| event.prevent_default())
    };
    view! {
        <input type="hidden" name=field!(ScheduleReply.text) value=text />
        <input type="hidden" name=field!(ScheduleReply.conversation) value=conversation />
        <button class="answer" name=field!(ScheduleReply.after_turn) value="true" hidden=!is_working>
            <span class="label">"When this turn ends"</span>
        </button>
        {WAITS.into_iter().map(wait).collect_view()}
        <div class="line">
            <input
                class="field"
                type="datetime-local"
                aria-label="Time"
                prop:value=suggested
                on:input=move |event| chosen.set(from_field_value(&event_target_value(&event)))
                on:keydown=ignore_enter
            />
            <button class="button main" name=field!(ScheduleReply.at) value=move || chosen.get().map(String::from) disabled=move || chosen.read().is_none()>
                "Schedule"
            </button>
        </div>
    }
    .into_any()
}

/// A time as a `datetime-local` field takes it, such as `2026-05-03T10:46`, in the browser's zone.
fn as_field_value(time: Timestamp) -> String {
    let offset = (date_of(time).get_timezone_offset() * MINUTE as f64) as i64;
    String::from(Timestamp(time.0.saturating_add_signed(-offset)))[..16].to_owned()
}

/// Reads a `datetime-local` field. The field also accepts years that a timestamp can't hold, and
/// those give `None`.
fn from_field_value(value: &str) -> Option<Timestamp> {
    const YEAR_9000: f64 = 221_845_392_000_000.0;
    Some(Date::parse(value))
        .filter(|time| (0.0..YEAR_9000).contains(time))
        .map(|time| Timestamp(time as u64))
}
