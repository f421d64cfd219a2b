//! Leptos's reactive parts, with their closures boxed.
//!
//! Leptos compiles each of these anew for every closure's type, and that was a third of the wasm. A
//! boxed closure has one type. Use them in whatever a pane's page loads; Leptos's own do the same.

use leptos::prelude::*;

/// A part of a view that follows signals, as a closure in a view does.
pub fn live<V: IntoAny>(view: impl Fn() -> V + Send + 'static) -> AnyView {
    let boxed: Box<dyn Fn() -> AnyView + Send> = Box::new(move || view().into_any());
    boxed.into_any()
}

/// Shows its children while `is` is true, as [`Show`] does.
#[component]
pub fn When(#[prop(into)] is: Signal<bool>, children: ChildrenFn) -> impl IntoView {
    let is = memo(move || is.get());
    live(move || is.get().then(|| untrack(|| children())))
}

/// See [`Effect::new`].
pub fn effect(run: impl FnMut() + 'static) {
    Effect::new(Box::new(run) as Box<dyn FnMut()>);
}

/// See [`Memo::new`].
pub fn memo<T: PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    boxed_memo(Box::new(compute))
}

fn boxed_memo<T: PartialEq + Send + Sync + 'static>(
    compute: Box<dyn Fn() -> T + Send + Sync>,
) -> Memo<T> {
    Memo::new(move |_| compute())
}
