//! A time of day, in the browser's own zone and language.

use leptos::prelude::*;
use model::{Timestamp, age};
use wasm_bindgen::JsValue;
use web_sys::js_sys::{Date, Object, Reflect};

use crate::{
    browser::script::get,
    reactive::{effect, live},
    state::use_app_state,
};

/// Within this many milliseconds, the name of a weekday leaves no doubt about the date.
const SIX_DAYS: u64 = 6 * 24 * 60 * 60 * 1000;

/// Reads "at 10:46", with the day if that is not today. The server does not know the browser's
/// zone, so until the wasm has loaded the text reads "in 2h".
#[component]
pub fn ClockTime(at: Timestamp) -> impl IntoView {
    let (now, local) = (use_app_state().board.now, RwSignal::new(None));
    effect(move || local.set(local_time(at, now.get())));
    let text = move || local.get().unwrap_or_else(|| relative(at, now.get()));
    view! { <time datetime=String::from(at)>{live(text)}</time> }.into_any()
}

fn relative(at: Timestamp, now: Timestamp) -> String {
    match age(at, now) {
        wait if wait == "now" => wait,
        wait => format!("in {wait}"),
    }
}

pub fn date_of(time: Timestamp) -> Date {
    Date::new(&JsValue::from_f64(time.0 as f64))
}

fn local_time(at: Timestamp, now: Timestamp) -> Option<String> {
    let date = date_of(at);
    let format = |parts: &[(&str, &str)]| {
        let options = Object::new();
        for (part, style) in parts {
            _ = Reflect::set(&options, &(*part).into(), &(*style).into());
        }
        let language = get(&window().navigator(), "language").as_string()?;
        Some(String::from(date.to_locale_string(&language, &options)))
    };
    let time = format(&[("hour", "numeric"), ("minute", "2-digit")])?;
    Some(match at.0.abs_diff(now.0) {
        _ if date.to_date_string() == date_of(now).to_date_string() => format!("at {time}"),
        ..SIX_DAYS => format!("{} at {time}", format(&[("weekday", "short")])?),
        _ => format!("{} at {time}", format(&[("month", "short"), ("day", "numeric")])?),
    })
}
