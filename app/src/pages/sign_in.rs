//! What a signed-out browser sees. Only the server renders it.

use leptos::prelude::*;

/// What the sign-in page shows. The server provides it as context.
#[derive(Clone, Default)]
pub struct SignInForm {
    /// Why the last attempt failed. Commands in it stand between backticks.
    pub error: Option<String>,
    pub typed: String,
    /// The page to go on to.
    pub next: String,
    /// Whether `typed` is a read-only code, and this browser has full rights.
    pub asks_to_lower: bool,
    /// Whether the browser is a device already. An installed app has no Back button of its own.
    pub may_cancel: bool,
}

/// The form posts to `/pair` and not to a server function, because every server function needs a
/// credential.
#[component]
pub fn SignInPage() -> impl IntoView {
    let form = use_context::<SignInForm>().unwrap_or_default();
    let content = match form.asks_to_lower {
        true => view! { <LowerRights form /> }.into_any(),
        false => view! { <EnterCode form /> }.into_any(),
    };
    view! { <main class="sign-in"><img src="/icon.svg" alt="" /> {content}</main> }.into_any()
}

#[component]
fn EnterCode(form: SignInForm) -> impl IntoView {
    let SignInForm { error, typed, next, may_cancel, .. } = form;
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => text.to_owned().into_any(),
        _ => view! { <code>{text.to_owned()}</code> }.into_any(),
    };
    let error = error.map(|error| error.split('`').enumerate().map(part).collect_view());
    view! {
        <h1>"Agent Monitor"</h1>
        <p>"Sign in to watch and answer the tmux panes on this machine."</p>
        <form method="post" action="/pair">
            <input type="hidden" name="next" value=next />
            <input type="hidden" name="attempt" value=leptos::nonce::Nonce::new().to_string() />
            <label for="code">"Pairing code or token"</label>
            <input
                id="code"
                class="field"
                name="code"
                value=typed
                required
                autofocus
                autocomplete="off"
                autocapitalize="none"
                spellcheck="false"
                {..crate::components::no_autocorrect()}
            />
            {error.map(|error| view! { <p class="refusal" role="alert">{error}</p> })}
            <button class="button main">"Sign in"</button>
            {may_cancel.then(|| view! { <a class="button" href="/">"Cancel"</a> })}
        </form>
        <p>"For a code, run " <code>"agent-monitor pair"</code> " on the computer."</p>
    }
}

#[component]
fn LowerRights(form: SignInForm) -> impl IntoView {
    view! {
        <h1>"Become read-only?"</h1>
        <p>
            "This device has full rights now. With this code it can only watch, and so can an app that was \
             installed from this browser."
        </p>
        <form method="post" action="/pair">
            <input type="hidden" name="code" value=form.typed />
            <input type="hidden" name="next" value=form.next />
            <a class="button main" href="/">"Keep full rights"</a>
            <button class="button" name="lower" value="true">"Make it read-only"</button>
        </form>
    }
}
