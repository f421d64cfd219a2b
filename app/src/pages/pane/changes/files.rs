//! The Files tab: a folder of the repository, or one file.

use leptos::prelude::*;
use model::{
    FILES_PER_PAGE,
    files::Folder,
    readable,
    view::{Address, View},
};

use super::{
    code::{Code, Source},
    parts::{buttons, image, name, note, scopes, sentence, title_bar},
};
use crate::{browser::before_paint, display::Icon, wire::FileContent};

/// A bar with the name of `path`, and a link to the folder above it.
fn bar(address: &Address, path: &str) -> Option<AnyView> {
    let above =
        path.trim_end_matches('/').rsplit_once('/').filter(|_| !path.starts_with(['/', '~']));
    let above = above.map(|(folder, _)| format!("{folder}/")).unwrap_or_default();
    let above = Address::of_file(&address.pane, &above).url();
    (!path.is_empty()).then(|| title_bar("Up one folder", above, name(path, &[])))
}

#[component]
pub fn FolderView(address: Address, folder: Folder) -> impl IntoView {
    let (prefix, next) = (format!("{}/", folder.path), address.from + folder.entries.len());
    let link = |path: &String| {
        let shown = path.strip_prefix(&prefix).filter(|_| !folder.elsewhere).unwrap_or(path);
        let icon = path.ends_with('/').then(|| view! { <Icon name="folder" /> });
        view! { <a class="file" href=Address::of_file(&address.pane, path).url()>{icon} {name(shown, &[])}</a> }
    };
    let remark = match folder.elsewhere {
        true => Some("It is not there, but these files have that name."),
        false => folder.entries.is_empty().then_some("There are no files here."),
    };
    view! {
        {bar(&address, &folder.path)}
        {remark.map(note)}
        <div class="files listing">{folder.entries.iter().map(link).collect_view()}</div>
        {buttons(&[
            ("Earlier files", address.page_before(address.from, FILES_PER_PAGE)),
            ("More files", folder.more.then(|| address.page_at(next))),
        ])}
    }
    .into_any()
}

#[component]
pub fn FileView(address: Address, path: String, content: FileContent) -> impl IntoView {
    let here = Address::of_file(&address.pane, &path);
    let content = match content {
        FileContent::Described(words) => note(&words),
        FileContent::Image => {
            view! { <figure>{image(here.image_url(None), readable(&path))}</figure> }.into_any()
        }
        FileContent::Lines(first) => {
            let source = Source::new(Signal::stored(here), Some(first), false, None, address.line);
            view! { <Code source expected_lines=0 /> }.into_any()
        }
        FileContent::Document(html, is_cut) => {
            let source = Address { line: Some(1), ..here }.url();
            // The router looks for an address's heading before the document has loaded.
            Effect::new(|| before_paint(|| _ = scroll_to_heading()));
            view! {
                <p class="more-lines"><a href=source>"Source, to comment on"</a></p>
                <div class="prose document" inner_html=html></div>
                {is_cut.then(|| note("The document is cut here. Its source has the rest."))}
            }
            .into_any()
        }
    };
    (bar(&address, &path), content).into_any()
}

fn scroll_to_heading() -> Option<()> {
    let hash = window().location().hash().ok()?;
    let id = web_sys::js_sys::decode_uri_component(hash.strip_prefix('#')?).ok()?;
    document().get_element_by_id(&String::from(id))?.scroll_into_view();
    Some(())
}

/// Says `why` an address has nothing to show, under links to other views.
#[component]
pub fn NothingView(address: Address, why: String) -> impl IntoView {
    let links = match address.view {
        View::Files => bar(&address, address.file.as_deref().unwrap_or_default()),
        View::Subagent => None,
        View::Changes | View::Commit => Some(scopes(&Address { base: None, ..address })),
    };
    (links, note(&sentence(&why))).into_any()
}
