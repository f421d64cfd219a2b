//! Views whose code is a wasm file of its own, which is fetched when the view is first shown.
//!
//! Leptos's lazy routes would do the same for whole pages only, and need its asynchronous hydration,
//! which makes every page's wasm larger.

use std::time::Duration;

use futures_util::{FutureExt, future::LocalBoxFuture};
use leptos::{prelude::*, task::spawn_local};

use crate::{browser::sleep, display::live};

/// The wait before a file that did not arrive is asked for again.
const RETRY_DELAY: Duration = Duration::from_secs(1);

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
    /// Waits for the code for as long as it takes.
    pub async fn load(self) -> BuildView {
        loop {
            match (self.fetch)().await {
                Some(build) => return build,
                None => sleep(RETRY_DELAY).await,
            }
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
        let loaded = RwSignal::new(None);
        Effect::new(move |is_asked: Option<bool>| {
            let asks_now = is_asked != Some(true) && wanted.get();
            if asks_now {
                spawn_local(async move { _ = loaded.try_set(Some(self.load().await)) });
            }
            asks_now || is_asked == Some(true)
        });
        let view = move || match loaded.get() {
            Some(build) => untrack(build),
            None => view! { <div class="unloaded" inner_html=html.clone()></div> }.into_any(),
        };
        live(view)
    }
}
