//! Images for an agent. One goes into the agent's own input box at once, and leaves with the next reply.

use leptos::{prelude::*, task::spawn_local};
use model::{Agent, Pane, limits::IMAGE_BYTES};
use wasm_bindgen::JsValue;

use crate::{
    browser::{
        call::{api, fields},
        script::get,
    },
    parts::{Aim, Deed, DeedForm, icon},
    state::State,
};

/// The server waits two minutes for an image to arrive.
const UPLOAD_MS: u32 = 135_000;

#[derive(Clone, Copy)]
pub struct Uploads {
    state: State,
    aim: Signal<Aim>,
    pub busy: RwSignal<bool>,
}

impl Uploads {
    pub fn new(aim: Signal<Aim>) -> Self {
        Self { state: State::get(), aim, busy: RwSignal::new(false) }
    }

    /// Sends the files that `holder`, an input or a clipboard, has. Says whether it has any.
    pub fn send(self, holder: &JsValue) -> bool {
        let list = get(holder, "files");
        let files = (0..).map(|index: u32| get(&list, &index.to_string()));
        let files: Vec<JsValue> = files.take_while(JsValue::is_object).collect();
        if files.is_empty() || self.busy.get_untracked() {
            return !files.is_empty();
        }
        let Aim { pane, uid, job, .. } = self.aim.get_untracked();
        let query = fields(&[("paneId", &pane.to_string()), ("uid", &uid), ("job", &job)]);
        let route = format!("pane/image?{}", String::from(query.to_string()));
        self.state.notice.set(None);
        self.busy.set(true);
        spawn_local(async move {
            for file in files {
                let refusal = match get(&file, "size").as_f64() > Some(IMAGE_BYTES as f64) {
                    true => Some(format!("The image is over {} MiB.", IMAGE_BYTES >> 20)),
                    false => api(&route, &file, UPLOAD_MS).await.err().map(|it| it.error),
                };
                if refusal.is_some() {
                    self.state.notice.set(refusal);
                    break;
                }
            }
            self.busy.try_set(false);
        });
        true
    }
}

/// Opens the phone's picker, which offers its camera too. Naming the types makes iOS convert HEIC.
#[component]
pub fn AttachButton(pane: RwSignal<Pane>, uploads: Uploads) -> impl IntoView {
    let picked = move |event: web_sys::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        uploads.send(&input);
        input.set_value("");
    };
    view! {
        <label class="tool attach" hidden=move || matches!(pane.read().agent, None | Some(Agent::Gemini))>
            {icon("image")}
            <input
                class="unseen"
                type="file"
                accept="image/png,image/jpeg,image/gif,image/webp"
                multiple
                aria-label="Attach an image"
                on:change=picked
            />
        </label>
    }
    .into_any()
}

/// The images that stand in the agent's input box.
#[component]
pub fn Attachments(pane: RwSignal<Pane>, uploads: Uploads) -> impl IntoView {
    let count = Memo::new(move |_| pane.read().attachments());
    let label = move || match (uploads.busy.get(), count.get()) {
        (true, _) => "Attaching…".to_owned(),
        (_, 1) => "1 image goes with your reply".to_owned(),
        (_, count) => format!("{count} images go with your reply"),
    };
    let shown = Memo::new(move |_| count.get() > 0 || uploads.busy.get());
    let row = move || {
        view! {
            <DeedForm deed=Deed::Discard aim=uploads.aim class="attached">
                {icon("image")}
                <p role="status">{label}</p>
                <button class="button" disabled=move || uploads.busy.get()>"Remove"</button>
            </DeedForm>
        }
    };
    (move || shown.get().then(row)).into_any()
}
