//! What a signed-out browser sees.

use leptos::prelude::*;

use super::page::head;

/// A whole document with no script: a form that posts a pairing code, or the token, to `/pair`.
pub fn sign_in_page(build: &str, error: Option<&str>) -> String {
    let error = error.map(|error| view! { <p class="refusal" role="alert">{error.to_owned()}</p> });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>{head(&format!("pkg/{build}"))}</head>
            <body>
                <main class="sign-in">
                    <img src="/icon.svg" alt="" />
                    <h1>"Agent Monitor"</h1>
                    <p>"Sign in to watch and answer the tmux panes on this machine."</p>
                    <form method="post" action="/pair">
                        <label for="code">"Pairing code or token"</label>
                        <input
                            id="code"
                            class="field"
                            name="code"
                            required
                            autofocus
                            autocomplete="off"
                            autocapitalize="none"
                            spellcheck="false"
                        />
                        {error}
                        <button class="button main">"Sign in"</button>
                    </form>
                    <p>
                        "The server prints a code when it starts. " <code>"agent-monitor token"</code>
                        " prints the token."
                    </p>
                </main>
            </body>
        </html>
    }
    .to_html()
}
