//! The router, and the frame that pages share.

use leptos::{html::Div, prelude::*};
use leptos_router::{
    SsrMode::Async,
    components::{FlatRoutes, Route, Router},
    hooks::use_location,
    path,
};

use crate::{
    browser::use_media,
    client,
    components::{Banners, LazyView, Navigation, Notice, chunk},
    pages::{self, PanePage},
    reactive::{When, effect},
    state::AppState,
};

chunk!(dashboard { DASHBOARD: pages::Dashboard() });
chunk!(team { TEAM: pages::TeamPage() });
chunk!(tasks {
    NEW_TASK: pages::NewSessionPage(),
    RESUME: pages::ResumePage(),
    RESTORE: pages::RestorePage(),
    TIDY: pages::TidyPage(),
});
chunk!(settings { SETTINGS: pages::SettingsPage(), UNLOCK: pages::UnlockPage() });

/// Makes the server's page live, once the code of all that it shows has arrived.
#[cfg(feature = "hydrate")]
pub fn hydrate() {
    let of_each_chunk =
        [DASHBOARD, TEAM, NEW_TASK, SETTINGS, pages::CHANGES, crate::components::SCHEDULED];
    let is_shown = |view: &LazyView| {
        let mark = document().query_selector(&format!("[data-chunk={}]", view.chunk));
        mark.is_ok_and(|mark| mark.is_some())
    };
    wasm_bindgen_futures::spawn_local(async move {
        for view in of_each_chunk.into_iter().filter(is_shown) {
            view.load(|| ()).await;
        }
        hydrate_body(App);
    });
}

#[component]
pub fn App() -> impl IntoView {
    // A locked device gets no state, and leaves its page only by loading another.
    let frame = || match *use_location().pathname.read_untracked() == "/unlock" {
        true => UNLOCK.view(),
        false => SignedIn().into_any(),
    };
    view! { <Router>{frame()}</Router> }
}

#[component]
fn Pages() -> impl IntoView {
    // The server sends a page only once the page is complete, so that it works without any script.
    view! {
        <FlatRoutes fallback=|| "There is no such page.">
            <Route path=path!("") view=|| () ssr=Async />
            <Route path=path!("/pane/*id") view=PanePage ssr=Async />
            <Route path=path!("/team/*id") view=page(TEAM) ssr=Async />
            <Route path=path!("/new") view=page(NEW_TASK) ssr=Async />
            <Route path=path!("/resume") view=page(RESUME) ssr=Async />
            <Route path=path!("/restore") view=page(RESTORE) ssr=Async />
            <Route path=path!("/tidy") view=page(TIDY) ssr=Async />
            <Route path=path!("/settings") view=page(SETTINGS) ssr=Async />
            <Route path=path!("/unlock") view=page(UNLOCK) ssr=Async />
        </FlatRoutes>
    }
}

fn page(lazy: LazyView) -> impl Fn() -> AnyView + Clone + Send {
    move || lazy.view()
}

/// What every page of a signed-in device has: the state, the live socket, the notices and the
/// navigation. The dashboard is the page at `/`, and a column beside any other on a wide screen.
#[component]
fn SignedIn() -> impl IntoView {
    let (state, app, path) = (AppState::provide(), NodeRef::<Div>::new(), use_location().pathname);
    effect(move || _ = app.get().map(|app| untrack(|| client::start(state, &app))));
    // The dashboard also has the keyboard's shortcuts. Once it is there it stays, and so keeps its
    // place under another page.
    let is_desktop = use_media("(width >= 960px), (hover: hover)");
    let has_dashboard = Memo::new(move |had: Option<&bool>| {
        had == Some(&true) || *path.read() == "/" || is_desktop.get()
    });
    view! {
        <div node_ref=app id="app" data-link=move || state.connection.get().as_str()>
            <Banners />
            <div class="screen">
                <main class=move || if *path.read() == "/" { "pages" } else { "pages split" }>
                    <When is=has_dashboard>{DASHBOARD.view()}</When>
                    <Pages />
                    <Navigation />
                </main>
                <Notice />
            </div>
        </div>
    }
    .into_any()
}
