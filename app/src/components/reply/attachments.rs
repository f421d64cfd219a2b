//! Images for an agent. An image goes into the agent's own input box at once, and is sent with the
//! next reply.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::{ev::ClipboardEvent, prelude::*, task::spawn_local};
use model::{Code, Pane, limits::IMAGE_BYTES};
use web_sys::{Event, File, FileList, HtmlInputElement};

use crate::{
    api::{Target, input::DiscardDraft, send},
    components::{FormAction, ServerForm},
    display::Icon,
    reactive::{When, live, memo},
    state::use_app_state,
    wire::ApiError,
};

/// The server waits two minutes for an image to arrive.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(135);

#[derive(Clone, Copy)]
pub struct Uploads {
    target: Signal<Target>,
    notice: RwSignal<Option<String>>,
    pub busy: RwSignal<bool>,
}

impl Uploads {
    pub fn new(target: Signal<Target>) -> Self {
        Self { target, notice: use_app_state().notice, busy: RwSignal::new(false) }
    }

    /// Sends the images on the clipboard, and returns whether there are any.
    pub fn send_pasted(self, paste: &ClipboardEvent) -> bool {
        let Some(clipboard) = paste.clipboard_data() else { return false };
        // A word processor copies a picture of the text along with the text, and that picture is
        // not wanted.
        let has_words = clipboard.get_data("text/plain").is_ok_and(|text| !text.is_empty());
        !has_words && self.send(clipboard.files())
    }

    /// Sends the files in turn, and returns whether there are any.
    fn send(self, files: Option<FileList>) -> bool {
        let files: Vec<File> = (0..).map_while(|index| files.as_ref()?.get(index)).collect();
        if files.is_empty() || self.busy.get_untracked() {
            return !files.is_empty();
        }
        let target = self.target.get_untracked();
        self.notice.set(None);
        self.busy.set(true);
        spawn_local(async move {
            for file in files {
                if let Err(error) = upload(&target, file).await {
                    self.notice.set(Some(error.message));
                    break;
                }
            }
            self.busy.try_set(false);
        });
        true
    }
}

/// Uploads through the REST route, which takes a file as it is. A server function would copy the
/// file through the wasm.
async fn upload(target: &Target, image: File) -> Result<(), ApiError> {
    if image.size() > IMAGE_BYTES as f64 {
        let reason = format!("The image is over {} MiB.", IMAGE_BYTES >> 20);
        return Err(Code::TooLarge.because(reason).into());
    }
    let pane = target.pane.to_string();
    let request = Request::post("/api/pane/image").query([
        ("paneId", pane.as_str()),
        ("uid", target.uid.as_str()),
        ("job", target.job.as_str()),
    ]);
    send(request, image.into(), UPLOAD_TIMEOUT).await.map(drop)
}

/// Opens the phone's picker, which offers its camera too. Naming the types makes iOS convert HEIC.
#[component]
pub fn AttachButton(pane: RwSignal<Pane>, uploads: Uploads) -> impl IntoView {
    let on_change = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        uploads.send(input.files());
        input.set_value("");
    };
    view! {
        <label class="tool attach" hidden=move || !pane.read().abilities().images>
            <Icon name="image" />
            <input
                class="unseen"
                type="file"
                accept="image/png,image/jpeg,image/gif,image/webp"
                multiple
                aria-label="Attach an image"
                on:change=on_change
            />
        </label>
    }
    .into_any()
}

/// The images that stand in the agent's input box.
#[component]
pub fn Attachments(pane: RwSignal<Pane>, uploads: Uploads) -> impl IntoView {
    let count = memo(move || pane.read().attachments());
    let label = move || match (uploads.busy.get(), count.get()) {
        (true, _) => "Attaching…".to_owned(),
        (_, 1) => "1 image goes with your reply".to_owned(),
        (_, count) => format!("{count} images go with your reply"),
    };
    view! {
        <When is=move || count.get() != 0 || uploads.busy.get()>
            <ServerForm action={FormAction::new::<DiscardDraft>()} target=uploads.target class="attached">
                <Icon name="image" />
                <p role="status">{live(label)}</p>
                <button class="button" disabled=move || uploads.busy.get()>"Remove"</button>
            </ServerForm>
        </When>
    }
    .into_any()
}
