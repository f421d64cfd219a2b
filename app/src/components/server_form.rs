//! The form behind every action. The browser posts it by itself until the wasm has loaded. After
//! that, the wasm posts the same fields, and handles the result.
//!
//! The form works like Leptos's `ActionForm`, and adds what typing into a pane needs:
//!
//! - a second tap does nothing while the first is under way, but a repeatable form queues it;
//! - a submission that got no answer is tried again under the same request id, and so is done once;
//! - the result is handled even if the form has left the page, as an answered prompt's form has.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use futures_util::future::LocalBoxFuture;
use gloo_net::http::Request;
use leptos::{ev::SubmitEvent, prelude::*, server_fn::ServerFn, task::spawn_local};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{FormData, UrlSearchParams};

use crate::{
    api::{CALL_TIMEOUT, Target, parse_answer, send},
    browser::{self, storage},
    reactive::live,
    state::use_app_state,
    wire::ApiError,
};

/// Within this time, the same submission after a lost answer is a retry. After that, it is a new
/// request.
const RETRY_WINDOW: Duration = Duration::from_secs(60);

const FORM_TYPE: &str = "application/x-www-form-urlencoded";

/// A call of a server function. Nothing is sent until it is polled.
type Call = LocalBoxFuture<'static, Result<(), ApiError>>;

/// The fields of a form as they were sent.
pub struct Sent(FormData);

impl Sent {
    /// The value of the field with this name, which is empty if the form had no such field.
    pub fn get(&self, name: &str) -> String {
        self.0.get(name).as_string().unwrap_or_default()
    }
}

/// Is given the JSON of a successful result, and returns whether that could be used.
type Handler = dyn Fn(Sent, Result<String, ApiError>) -> Result<(), ApiError> + Send + Sync;

/// The server function that a [`ServerForm`] calls, and what is done with its result.
#[derive(Clone)]
pub struct FormAction {
    url: &'static str,
    handler: Arc<Handler>,
}

/// A server function that a form can call.
pub trait FormFunction: ServerFn<Error = ApiError, Output: DeserializeOwned + 'static> {}
impl<F: ServerFn<Error = ApiError, Output: DeserializeOwned + 'static>> FormFunction for F {}

impl FormAction {
    pub fn new<F: FormFunction>() -> Self {
        Self::on_result::<F>(|_, _| ())
    }

    /// Calls `then` with a successful result. The form's component may be gone by then, so `then`
    /// must use signals through the `try_…` methods.
    pub fn on_success<F: FormFunction>(then: impl Fn(F::Output) + Send + Sync + 'static) -> Self {
        Self::on_result::<F>(move |_, result| _ = result.map(&then))
    }

    /// Like [`Self::on_success`], but calls `then` with the fields and any result.
    pub fn on_result<F: FormFunction>(
        then: impl Fn(Sent, Result<F::Output, ApiError>) + Send + Sync + 'static,
    ) -> Self {
        Self { url: F::url(), handler: handler(Box::new(then)) }
    }

    /// Posts the fields as the browser would, so the wasm needs no code for a function's arguments.
    fn call(&self, fields: FormData) -> Call {
        let Self { url, handler } = self.clone();
        Box::pin(async move {
            let body = UrlSearchParams::new_with_str_sequence_sequence(&fields).unwrap_throw();
            let request = Request::post(url).header("content-type", FORM_TYPE);
            handler(Sent(fields), send(request, body.into(), CALL_TIMEOUT).await)
        })
    }
}

fn handler<T: DeserializeOwned + 'static>(
    then: Box<dyn Fn(Sent, Result<T, ApiError>) + Send + Sync>,
) -> Arc<Handler> {
    Arc::new(move |sent, answer| {
        let result = answer.and_then(|json| parse_answer(&json));
        let outcome = result.as_ref().map(drop).map_err(ApiError::clone);
        then(sent, result);
        outcome
    })
}

/// A form that calls a server function. Name its fields with [`crate::api::field`]. The form fills
/// in the function's `request` argument itself, and shows a refusal in the page's notice.
#[component]
pub fn ServerForm(
    action: FormAction,
    /// Fills in the function's `target` argument.
    #[prop(optional)]
    target: Option<Signal<Target>>,
    #[prop(optional)] class: Option<&'static str>,
    #[prop(optional, into)] id: Option<String>,
    /// While this is false, submitting does nothing.
    #[prop(optional)]
    enabled: Option<Signal<bool>>,
    /// Whether submissions in quick succession are all meant, as taps on a key are.
    #[prop(optional)]
    repeatable: bool,
    /// The key of the stored draft that this form sends. An unanswered request's id is then stored
    /// beside that draft, and so outlasts a reload.
    #[prop(optional, into)]
    draft_key: Option<String>,
    children: Children,
) -> impl IntoView {
    let (state, busy, url) = (use_app_state(), RwSignal::new(false), action.url);
    let sender = Rc::new(Sender {
        action,
        repeatable,
        draft_key,
        busy,
        notice: state.notice,
        queue: RefCell::default(),
        unanswered: Cell::default(),
    });
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        if enabled.is_none_or(|enabled| enabled.get_untracked()) {
            sender.submit(&event);
        }
    };
    view! {
        <form
            id=id
            class=class
            method="post"
            action=url
            autocomplete="off"
            aria-busy=move || busy.get().then_some("true")
            on:submit=on_submit
        >
            <input type="hidden" name="request" value=state.request_id.get_value() />
            {target.map(|target| view! { <TargetFields target /> })}
            {children()}
        </form>
    }
    .into_any()
}

#[component]
fn TargetFields(target: Signal<Target>) -> impl IntoView {
    live(move || {
        let Target { pane, uid, job, prompt } = target.get();
        view! {
            <input type="hidden" name="target[pane]" value=pane.to_string() />
            <input type="hidden" name="target[uid]" value=uid.to_string() />
            <input type="hidden" name="target[job]" value=job.to_string() />
            <input type="hidden" name="target[prompt]" value=prompt.unwrap_or_default() />
        }
    })
}

/// Sends one form's submissions, one at a time.
struct Sender {
    action: FormAction,
    repeatable: bool,
    draft_key: Option<String>,
    busy: RwSignal<bool>,
    notice: RwSignal<Option<String>>,
    /// The calls that wait for the call that is under way.
    queue: RefCell<VecDeque<Call>>,
    /// The id of a request that may or may not have arrived, and when it was sent.
    unanswered: Cell<Option<(String, u64)>>,
}

impl Sender {
    fn submit(self: &Rc<Self>, event: &SubmitEvent) {
        let is_busy = self.busy.get_untracked();
        let Some(fields) = fields_of(event).filter(|_| self.repeatable || !is_busy) else { return };
        let request = self.unanswered_request().unwrap_or_else(browser::new_request_id);
        _ = fields.set_with_str("request", &request);
        self.set_unanswered_request(Some(request).filter(|_| !self.repeatable));
        self.queue.borrow_mut().push_back(self.action.call(fields));
        self.notice.set(None);
        if !is_busy {
            self.busy.set(true);
            spawn_local(self.clone().send_queued());
        }
    }

    async fn send_queued(self: Rc<Self>) {
        while let Some(call) = self.next_call() {
            let result = call.await;
            if !result.as_ref().is_err_and(ApiError::is_no_answer) {
                self.set_unanswered_request(None);
            }
            if let Err(error) = result {
                // What was queued behind a refusal is dropped: nothing is sent later by itself.
                self.queue.borrow_mut().clear();
                self.notice.set(Some(error.message));
            }
        }
        self.busy.try_set(false);
    }

    fn next_call(&self) -> Option<Call> {
        self.queue.borrow_mut().pop_front()
    }

    fn unanswered_request(&self) -> Option<String> {
        if let Some(key) = self.draft_key.as_ref().filter(|_| storage::is_available()) {
            return storage::unanswered_request(key);
        }
        let (request, sent_at) = self.unanswered.take()?;
        let age = Duration::from_millis(browser::now().saturating_sub(sent_at));
        (age < RETRY_WINDOW).then_some(request)
    }

    fn set_unanswered_request(&self, request: Option<String>) {
        if let Some(key) = &self.draft_key {
            storage::save_unanswered_request(key, request.as_deref());
        }
        self.unanswered.set(request.map(|request| (request, browser::now())));
    }
}

/// What the browser would have posted: the form's fields, and that of the button that was pressed.
fn fields_of(event: &SubmitEvent) -> Option<FormData> {
    let fields = FormData::new_with_form(event.target()?.unchecked_ref()).ok()?;
    if let Some(button) = event.submitter()
        && let Some(name) = button.get_attribute("name")
    {
        fields.set_with_str(&name, &button.get_attribute("value")?).ok()?;
    }
    Some(fields)
}
