use leptos::prelude::*;

/// A decorative icon, by its name in `style/icons.svg`.
#[component]
pub fn Icon(name: &'static str) -> impl IntoView {
    view! { <i class="icon" data-icon=name aria-hidden="true"></i> }.into_any()
}
