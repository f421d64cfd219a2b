//! Leptos's reactive parts, with their closures boxed.
//!
//! Leptos compiles each of these anew for every closure's type, which adds up in the wasm. A
//! boxed closure has one type. Each does what Leptos's own does.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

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

/// A list whose items keep their elements for as long as they keep their keys, as in [`For`].
pub fn keyed_list<T: Send + 'static, K: Hash + 'static>(
    items: impl Fn() -> Vec<T> + Send + 'static,
    key: fn(&T) -> K,
    view: impl Fn(T) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let boxed = move |item: T| -> Item {
        let (key, view) =
            (BuildHasherDefault::<DefaultHasher>::new().hash_one(key(&item)), view.clone());
        (key, Box::new(move || view(item)))
    };
    boxed_list(Box::new(move || items().into_iter().map(&boxed).collect()))
}

/// The hash of an item's key, and what builds its view.
type Item = (u64, Box<dyn FnOnce() -> AnyView + Send>);

fn boxed_list(each: Box<dyn Fn() -> Vec<Item> + Send>) -> AnyView {
    view! { <For each key=|item: &Item| item.0 children=|item: Item| untrack(item.1) /> }.into_any()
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
