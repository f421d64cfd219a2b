//! Reads and builds the addresses of pages.

use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_params_map};
use model::PaneId;

use crate::reactive::memo;

/// The pane whose page is at `path`.
pub fn pane_at(path: &str) -> Option<PaneId> {
    PaneId::from_page(path.strip_prefix("/pane/")?)
}

/// The page of the team that this pane leads.
pub fn team_page(lead: &PaneId) -> String {
    lead.page().replacen("pane", "team", 1)
}

/// The pane that the current route's `id` parameter names.
pub fn use_pane_id() -> Memo<Option<PaneId>> {
    let params = use_params_map();
    memo(move || PaneId::from_page(params.read().get_str("id")?))
}

/// `path` with a query made of those `parameters` that have a value.
pub fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Turns text that anyone may have written into the address of one of our own pages, which is safe
/// to redirect to.
pub fn local_page(wanted: &str) -> String {
    // A browser drops tabs and newlines, and a second slash would then name another host.
    let is_plain = wanted.starts_with('/') && wanted.chars().all(|c| c.is_ascii_graphic());
    format!("/{}", if is_plain { wanted.trim_start_matches(['/', '\\']) } else { "" })
}

/// The parameters of an address. The router's own map decodes each value twice, which would change
/// a folder's name that has a `%` in it.
#[derive(Clone, PartialEq)]
pub struct QueryString(Vec<(String, String)>);

impl QueryString {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<String> {
        self.get_all(name).into_iter().find(|value| !value.is_empty())
    }

    pub fn get_all(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.clone()).collect()
    }
}

/// The current address's parameters.
pub fn use_query_string() -> Memo<QueryString> {
    let search = use_location().search;
    memo(move || QueryString::parse(&search.read()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_survives_the_address_unchanged() {
        let folder = "~/a%41 +&#é";
        let address = with_query("/new", &[("machine", ""), ("path", folder)]);
        let query = QueryString::parse(address.strip_prefix("/new?").unwrap());
        assert_eq!((query.get("path").as_deref(), query.get("machine")), (Some(folder), None));
        assert_eq!(with_query("/", &[("q", "")]), "/");
    }

    #[test]
    fn the_page_to_go_on_to_is_always_ours() {
        assert_eq!(local_page("/pane/4?tab=changes"), "/pane/4?tab=changes");
        assert_eq!(local_page("/\\/other.example"), "/other.example");
        for wanted in ["", "https://other.example", "/\t/other.example", "javascript:1"] {
            assert_eq!(local_page(wanted), "/");
        }
    }

    #[test]
    fn only_a_pane_page_names_a_pane() {
        for path in ["/pane/4", "/pane/devbox/4"] {
            assert_eq!(pane_at(path).unwrap().page(), path);
        }
        for path in ["", "/", "/pane/", "/pane/%4", "/pane/4\r\n", "/team/4"] {
            assert_eq!(pane_at(path), None, "{path}");
        }
    }
}
