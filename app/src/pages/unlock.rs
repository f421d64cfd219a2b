//! What a locked device sees. The page is outside the signed-in pages, and so holds no data.

use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::{lock::unlock, with_timeout},
    client::passkey,
    reactive::effect,
    urls::{local_page, use_query_string},
};

#[component]
pub fn UnlockPage() -> impl IntoView {
    let query = use_query_string();
    // The button can do nothing until the wasm has loaded.
    let (busy, failure) = (RwSignal::new(true), RwSignal::new(None::<String>));
    effect(move || busy.set(false));
    let on_click = move |_| {
        let next = local_page(&query.read_untracked().get("next").unwrap_or_default());
        busy.set(true);
        spawn_local(async move {
            match async { with_timeout(unlock(passkey::sign().await?)).await }.await {
                Ok(()) => _ = window().location().replace(&next),
                Err(error) => {
                    failure.set(Some(error.message));
                    busy.set(false);
                }
            }
        });
    };
    view! {
        <main class="sign-in">
            <img src="/icon.svg" alt="" />
            <h1>"Locked"</h1>
            <p>"Show this device's passkey to go on."</p>
            <button class="button main wide" disabled=busy on:click=on_click>"Unlock"</button>
            <p class="refusal" role="alert">{failure}</p>
            <a class="button wide" href="/pair" rel="external">"No passkey? Pair again"</a>
        </main>
    }
    .into_any()
}
