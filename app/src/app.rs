//! The router, and the layouts that pages share.

use leptos::{html::Div, prelude::*};
use leptos_router::{
    SsrMode,
    components::{Outlet, ParentRoute, Route, Router, Routes},
    path,
};

use crate::{
    client,
    components::{Banners, Notice},
    pages::{
        Dashboard, NewSessionPage, OfflinePage, PanePage, RestorePage, ResumePage, SettingsPage,
        SignInPage, TeamPage, TidyPage, UnlockPage,
    },
    state::AppState,
};

#[component]
pub fn App() -> impl IntoView {
    view! {
        <Router>
            <Routes fallback=|| "There is no such page.">
                <Route path=path!("/pair") view=SignInPage />
                <Route path=path!("/offline") view=OfflinePage />
                <Route path=path!("/unlock") view=UnlockPage />
                // The server sends a page only once the page is complete, so that it works without
                // any script.
                <ParentRoute path=path!("") view=SignedIn ssr=SsrMode::Async>
                    <Route path=path!("/settings") view=SettingsPage />
                    <Route path=path!("/new") view=NewSessionPage />
                    <Route path=path!("/resume") view=ResumePage />
                    <Route path=path!("/restore") view=RestorePage />
                    <Route path=path!("/tidy") view=TidyPage />
                    <ParentRoute path=path!("") view=Dashboard>
                        <Route path=path!("/pane/*id") view=PanePage />
                        <Route path=path!("/team/*id") view=TeamPage />
                        <Route path=path!("") view=|| () />
                    </ParentRoute>
                </ParentRoute>
            </Routes>
        </Router>
    }
}

/// What every page of a signed-in device has: the state, the live socket and the notices.
#[component]
fn SignedIn() -> impl IntoView {
    let (state, app) = (AppState::provide(), NodeRef::<Div>::new());
    Effect::new(move || _ = app.get().map(|app| untrack(|| client::start(state, &app))));
    view! {
        <div node_ref=app id="app" data-link=move || state.connection.get().as_str()>
            <Banners />
            <div class="screen">
                <Outlet />
                <Notice />
            </div>
        </div>
    }
    .into_any()
}
