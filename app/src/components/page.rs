//! The layout of the pages that are not about panes: Settings, New session and Tidy up.

use std::time::Duration;

use leptos::prelude::*;
use model::Code;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    api::ApiResource,
    display::Icon,
    reactive::effect,
    state::{Connection, use_app_state},
    wire::ApiError,
};

/// The wait before a page that got no answer is asked for again, once the socket is up.
const RETRY_DELAY: Duration = Duration::from_secs(1);

/// A page with a title and a way back, which an installed app has no other button for.
#[component]
pub fn SubPage(
    #[prop(into)] title: Signal<&'static str>,
    /// Where the arrow leads.
    #[prop(into)]
    back: Signal<String>,
    class: &'static str,
    children: Children,
) -> impl IntoView {
    let label = move || if *back.read() == "/" { "All panes" } else { "Back" };
    view! {
        <div class="sub-page">
            <header class="settings-header">
                <a class="tool" href=back aria-label=label><Icon name="back" /></a>
                <h1>{title}</h1>
            </header>
            <div class=class>{children()}</div>
        </div>
    }
    .into_any()
}

/// Shows a resource's value once it has loaded, or why it could not be loaded. If the server was
/// out of reach, the resource loads again when the socket is back.
#[component]
pub fn Loaded<T>(
    resource: ApiResource<T>,
    #[prop(into)] view: Callback<(T,), AnyView>,
    /// What is shown below an error.
    #[prop(optional, into)]
    on_error: ViewFn,
) -> impl IntoView
where
    T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let connection = use_app_state().connection;
    effect(move || {
        let is_unanswered =
            |result: Result<T, ApiError>| result.is_err_and(|error| error.is_no_answer());
        if resource.get().is_some_and(is_unanswered) && connection.get() == Connection::Live {
            _ = set_timeout(move || resource.refetch(), RETRY_DELAY);
        }
    });
    let content = move || {
        let on_error = on_error.clone();
        Suspend::new(async move {
            let result = resource.await;
            // Returning a closure gives each value new elements, so the tap guard sees them appear.
            move || match result.clone() {
                Ok(value) => untrack(|| view.run((value,))),
                Err(error) => view! { <LoadError error /> {on_error.run()} }.into_any(),
            }
        })
    };
    view! { <Suspense fallback=|| view! { <p class="hint">"Loading…"</p> }>{content}</Suspense> }
        .into_any()
}

#[component]
fn LoadError(error: ApiError) -> impl IntoView {
    set_response_status(error.code);
    let message = match error.is_no_answer() {
        true => "No answer from the server. This page loads as soon as it is back.".to_owned(),
        false => error.message,
    };
    view! { <p class="refusal" role="alert">{message}</p> }.into_any()
}

/// On the server, gives the page that is being rendered the HTTP status of this refusal.
pub fn set_response_status(code: Code) {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(code.http_status().try_into().unwrap_or_default());
    }
    #[cfg(not(feature = "ssr"))]
    let _ = code;
}

/// A group of rows under a heading.
#[component]
pub fn Section(
    #[prop(into)] title: String,
    #[prop(optional)] id: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    let label = title.clone();
    view! {
        <section id=id aria-label=label>
            <h2>{title}</h2>
            <div class="rows">{children()}</div>
        </section>
    }
    .into_any()
}

/// One row of a section: what it is about, a note on that, and any controls as children.
#[component]
pub fn Row(
    #[prop(into)] title: String,
    #[prop(into)] note: Signal<String>,
    /// Whether the note tells of a failure.
    #[prop(optional)]
    failed: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="setting">
            <p><bdi>{title}</bdi> " " <small class:failure=failed>{note}</small></p>
            {children.map(|controls| controls())}
        </div>
    }
    .into_any()
}
