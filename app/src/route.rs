//! The pages, by address. This enum stands in for a router library, which the wasm has no room for.

use model::PaneId;

/// One page.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Dashboard,
    Pane(PaneId),
    /// A Claude Code team, by its lead's pane.
    Team(PaneId),
}

impl Route {
    /// The page at `path`, if there is one.
    pub fn at(path: &str) -> Option<Self> {
        match path {
            "/" => Some(Self::Dashboard),
            _ if path.starts_with("/team/") => {
                PaneId::from_page(path.strip_prefix("/team/")?).map(Self::Team)
            }
            _ => PaneId::from_page(path.strip_prefix("/pane/")?).map(Self::Pane),
        }
    }

    /// The reverse of [`Self::at`].
    pub fn path(&self) -> String {
        match self {
            Self::Dashboard => "/".into(),
            Self::Pane(id) => id.page(),
            Self::Team(lead) => lead.page().replacen("pane", "team", 1),
        }
    }

    /// Tells the server which addresses are pages.
    #[cfg(feature = "ssr")]
    pub fn register() {
        use leptos_router::{
            Method,
            PathSegment::{Splat, Static},
            RouteList, RouteListing, SsrMode,
        };

        let under = |folder: &'static str| vec![Static(folder.into()), Splat("rest".into())];
        let paths = [vec![Static("/".into())], under("pane"), under("team")];
        let listing = |path| RouteListing::new(path, SsrMode::Async, [Method::Get], []);
        RouteList::register(Vec::from(paths.map(listing)).into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_pages_are_routes() {
        for path in ["/", "/pane/4", "/pane/devbox/4", "/team/pane/4"] {
            assert_eq!(Route::at(path).unwrap().path(), path);
        }
        for path in ["", "//example.com", "/pane/", "/pane/%4", "/pane/4\r\n", "/api/snapshot"] {
            assert_eq!(Route::at(path), None, "{path}");
        }
    }
}
