use leptos::prelude::*;

/// A part of a view that follows signals. A closure in a view does the same, but Leptos then compiles
/// its rendering anew for that closure's type, which adds up in the wasm.
pub fn live<V: IntoAny>(view: impl Fn() -> V + Send + 'static) -> AnyView {
    let boxed: Box<dyn Fn() -> AnyView + Send> = Box::new(move || view().into_any());
    boxed.into_any()
}

/// Shows its children while `is` is true. It is Leptos's `Show` without the type parameters.
#[component]
pub fn When(#[prop(into)] is: Signal<bool>, children: ChildrenFn) -> impl IntoView {
    let is = Memo::new(move |_| is.get());
    live(move || is.get().then(|| untrack(|| children())))
}
