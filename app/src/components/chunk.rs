//! Views whose code is a wasm file of its own, which is fetched when the view is first shown.
//!
//! Leptos's lazy routes would do the same for whole pages only, and need its asynchronous hydration,
//! which makes every page's wasm larger.

use std::time::Duration;

use futures_util::{FutureExt, future::LocalBoxFuture};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    browser::sleep,
    reactive::{effect, live},
};

/// The wait before a file that did not arrive is asked for again.
const RETRY_DELAY: Duration = Duration::from_secs(1);

const NO_ANSWER: &str = "No answer from the server. This loads as soon as it is back.";

/// Builds a chunk's view, which takes whatever it needs from context.
pub type BuildView = fn() -> AnyView;

/// A view in a chunk. Declare it with [`chunk`].
#[derive(Clone, Copy)]
pub struct LazyView {
    pub chunk: &'static str,
    /// Gives `None` if the chunk did not arrive. It is ready at once on the server, in a wasm that is
    /// not split, and once the chunk has arrived.
    pub fetch: fn() -> LocalBoxFuture<'static, Option<BuildView>>,
}

/// Declares a chunk, and a [`LazyView`] constant for each of its views. The chunk has all the code
/// that only these views use. Each further chunk adds files for what it shares with the others.
macro_rules! chunk {
    ($chunk:ident { $($visibility:vis $name:ident: $view:expr),+ $(,)? }) => {
        #[cfg_attr(feature = "split", leptos::lazy(fallible))]
        async fn $chunk(
            wanted: &'static str,
        ) -> Result<Option<$crate::components::BuildView>, leptos::wasm_split::SplitLoaderError> {
            let views: &[(&str, $crate::components::BuildView)] =
                &[$((stringify!($name), || leptos::prelude::IntoAny::into_any($view))),+];
            Ok(views.iter().find(|(name, _)| *name == wanted).map(|(_, build)| *build))
        }
        $($visibility const $name: $crate::components::LazyView = $crate::components::LazyView {
            chunk: stringify!($chunk),
            fetch: || Box::pin(async { $chunk(stringify!($name)).await.ok()? }),
        };)+
    };
}
pub(crate) use chunk;

impl LazyView {
    /// Waits for the code for as long as it takes, and calls `on_failure` after each failed attempt.
    pub async fn load(self, on_failure: impl Fn()) -> BuildView {
        loop {
            if let Some(build) = (self.fetch)().await {
                return build;
            }
            on_failure();
            sleep(RETRY_DELAY).await;
        }
    }

    fn loaded(self) -> Option<BuildView> {
        (self.fetch)().now_or_never().flatten()
    }

    /// Shows the view. The server marks the chunk in its page, and [`crate::hydrate`] fetches every
    /// marked chunk before it hydrates.
    pub fn view(self) -> AnyView {
        let view = match self.loaded() {
            Some(build) => build(),
            None => self.once_loaded(Signal::stored(true), String::new()),
        };
        view! { <template data-chunk=self.chunk></template> {view} }.into_any()
    }

    /// Shows the view without fetching its code until it is `wanted`, as a menu is when it opens.
    /// What the server rendered stands there meanwhile, and its forms work as plain forms.
    pub fn view_when(self, wanted: Signal<bool>) -> AnyView {
        let rendered = cfg!(feature = "ssr").then(|| self.loaded()).flatten();
        self.once_loaded(wanted, rendered.map(|build| build().to_html()).unwrap_or_default())
    }

    fn once_loaded(self, wanted: Signal<bool>, html: String) -> AnyView {
        let progress = RwSignal::new(Progress::Unwanted);
        effect(move || {
            if matches!(progress.get_untracked(), Progress::Unwanted) && wanted.get() {
                progress.set(Progress::Loading);
                spawn_local(async move {
                    let note_failure = || {
                        if matches!(progress.try_get_untracked(), Some(Progress::Loading)) {
                            progress.set(Progress::Failed);
                        }
                    };
                    progress.try_set(Progress::Loaded(self.load(note_failure).await));
                });
            }
        });
        // The server's HTML goes at once, or what was typed in it meanwhile would be lost.
        live(move || match progress.get() {
            Progress::Unwanted => {
                view! { <div class="unloaded" inner_html=html.clone()></div> }.into_any()
            }
            Progress::Loading => view! { <p class="unloaded"></p> }.into_any(),
            Progress::Failed => {
                view! { <section class="unloaded refusal" role="alert">{NO_ANSWER}</section> }
                    .into_any()
            }
            Progress::Loaded(build) => untrack(build),
        })
    }
}

#[derive(Clone, Copy)]
enum Progress {
    Unwanted,
    Loading,
    Failed,
    Loaded(BuildView),
}
