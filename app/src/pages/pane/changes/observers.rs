//! Tells a component when its element changes its size, or comes near the screen.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{
    HtmlDivElement,
    js_sys::{Array, Function, Object, Reflect},
};

use crate::browser::script::{call_method, get};

/// Calls `then` once the element is there, and before each paint in which it has another size.
pub fn on_resize(element: NodeRef<Div>, then: impl Fn(&HtmlDivElement) + Copy + 'static) {
    Effect::new(move |_| {
        let element = element.get()?;
        untrack(|| then(&element));
        let target = element.clone();
        observe("ResizeObserver", &element, &Object::new(), Box::new(move |_| then(&target)))
    });
}

/// Calls `then` with whether the element is within `margin`, in CSS, of what `scroller` shows, and
/// again whenever that changes.
pub fn on_approach(
    element: NodeRef<Div>,
    scroller: NodeRef<Div>,
    margin: &'static str,
    then: impl Fn(bool) + Copy + 'static,
) {
    Effect::new(move |_| {
        let (element, options) = (element.get()?, Object::new());
        Reflect::set(&options, &"root".into(), &scroller.get()?.into()).ok()?;
        Reflect::set(&options, &"rootMargin".into(), &margin.into()).ok()?;
        let on_entry = move |entry: JsValue| then(get(&entry, "isIntersecting").is_truthy());
        observe("IntersectionObserver", &element, &options, Box::new(on_entry))
    });
}

/// Gives the newest entry of each of an observer's reports to `then`, until the calling effect is
/// cleaned up.
fn observe(
    kind: &str,
    element: &JsValue,
    options: &Object,
    then: Box<dyn Fn(JsValue)>,
) -> Option<()> {
    let callback = Closure::<dyn Fn(Array)>::new(move |all: Array| untrack(|| then(all.at(-1))));
    let constructor: Function = get(&window(), kind).dyn_into().ok()?;
    let observer =
        Reflect::construct(&constructor, &Array::of2(callback.as_ref(), options)).ok()?;
    call_method(&observer, "observe", element)?;
    // A report that is queued already may still arrive, so the callback is left to the collector.
    callback.into_js_value();
    let observer = StoredValue::new_local(observer);
    on_cleanup(move || {
        observer.try_with_value(|observer| call_method(observer, "disconnect", &JsValue::NULL));
    });
    Some(())
}
