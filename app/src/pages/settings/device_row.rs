//! One device in the list, with the sheets that rename and revoke it. They are popovers, which open
//! without the wasm.

use leptos::prelude::*;
use model::{Device, Rights, ago};
use wasm_bindgen::JsValue;

use super::current::CurrentSettings;
use crate::{
    api::{
        field,
        settings::{RenameDevice, RevokeDevice},
    },
    browser::script::call_method,
    components::{FormAction, Row, ServerForm},
    display::Icon,
    reactive::{live, memo},
    state::use_app_state,
};

#[component]
pub fn DeviceRow(settings: CurrentSettings, device: Device) -> impl IntoView {
    let is_own = settings.0.read_untracked().own_device.as_ref() == Some(&device.id);
    let (now, id) = (use_app_state().board.now, device.id.clone());
    let note = Signal::derive(move || {
        let settings = settings.0.read();
        let Some(device) = settings.devices.iter().find(|device| device.id == id) else {
            return String::new();
        };
        let by = device.origin().map(|by| format!(" by {by}")).unwrap_or_default();
        let parts = [
            is_own.then(|| "This device".to_owned()),
            (device.rights == Rights::ReadOnly).then(|| "Read-only".to_owned()),
            device.has_lock.then(|| "Lock on".to_owned()),
            (!is_own).then(|| format!("Seen {}", ago(now.get(), device.seen_at))),
            Some(format!("Paired {}{by}", ago(now.get(), device.paired_at))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    });
    let (rename, revoke) = (format!("rename-{}", device.id), format!("revoke-{}", device.id));
    let (title, label) = (device.name.clone(), format!("Rename {}", device.name));
    let sheets = view! {
        <RenameSheet settings device=device.clone() sheet=rename.clone() />
        <RevokeSheet settings device is_own sheet=revoke.clone() />
    };
    view! {
        <Row title note>
            <button class="tool" popovertarget=rename aria-label=label><Icon name="pencil" /></button>
            <button class="button danger" popovertarget=revoke>{if is_own { "Sign out" } else { "Revoke" }}</button>
        </Row>
        {sheets}
    }
    .into_any()
}

fn close(sheet: &str) {
    if let Some(sheet) = document().get_element_by_id(sheet) {
        call_method(&sheet, "hidePopover", &JsValue::UNDEFINED);
    }
}

#[component]
fn RenameSheet(settings: CurrentSettings, device: Device, sheet: String) -> impl IntoView {
    let (id, own) = (sheet.clone(), sheet.clone());
    // The sheet closes after a refusal too, since it would cover the reason. What was typed stays
    // in the sheet.
    let action = FormAction::on_result::<RenameDevice>(move |_, _| {
        close(&own);
        settings.reload();
    });
    view! {
        <div id=id class="sheet" popover="auto" role="dialog" aria-label="Rename device">
            <h2>"Rename device"</h2>
            <ServerForm action class="confirm">
                <input type="hidden" name=field!(RenameDevice.device) value=device.id />
                <input
                    class="field"
                    name=field!(RenameDevice.name)
                    value=device.name
                    aria-label="Device name"
                    maxlength=Device::NAME_CHARS.to_string()
                    required
                />
                <button type="button" class="button" popovertarget=sheet popovertargetaction="hide">"Cancel"</button>
                <button class="button main">"Save"</button>
            </ServerForm>
        </div>
    }
    .into_any()
}

#[component]
fn RevokeSheet(
    settings: CurrentSettings,
    device: Device,
    is_own: bool,
    sheet: String,
) -> impl IntoView {
    let (id, own, device_id) = (sheet.clone(), sheet.clone(), device.id.clone());
    let action = FormAction::on_result::<RevokeDevice>(move |_, result| {
        close(&own);
        match is_own && result.is_ok() {
            // A full page load drops all the data that this page holds.
            true => _ = window().location().replace("/pair"),
            false => settings.reload(),
        }
    });
    let paired = memo(move || {
        let settings = settings.0.read();
        let others =
            settings.devices.iter().filter(|other| Some(&other.id) != settings.own_device.as_ref());
        let paired = others.filter(|other| other.paired_through.contains(&device_id));
        paired.map(|other| other.name.as_str()).collect::<Vec<_>>().join(", ")
    });
    let paired_too = move || {
        let names = Some(paired.get()).filter(|names| !names.is_empty())?;
        Some(view! {
            <label class="paired-too">
                <input type="checkbox" name=field!(RevokeDevice.paired_too) value="true" />
                <span>"Also sign out the devices that it let in" " " <small>{names}</small></span>
            </label>
        })
    };
    let (verb, question) = match is_own {
        true => ("Sign out", "Sign this device out?".to_owned()),
        false => ("Revoke", format!("Revoke {}?", device.name)),
    };
    let label = question.clone();
    view! {
        <div id=id class="sheet" popover="auto" role="dialog" aria-label=label>
            <h2>{question}</h2>
            <p>"Its notifications stop and its unused codes end. It needs a new code to get back in."</p>
            <ServerForm action class="confirm">
                <input type="hidden" name=field!(RevokeDevice.device) value=device.id />
                {live(paired_too)}
                <button type="button" class="button" popovertarget=sheet popovertargetaction="hide">"Cancel"</button>
                <button class="button destroy">{verb}</button>
            </ServerForm>
        </div>
    }
    .into_any()
}
