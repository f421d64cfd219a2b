//! Small pieces that several views share.

use leptos::prelude::*;
use model::{ChangedFile, Scope, readable, view::Address};

use crate::display::Icon;

pub fn note(words: &str) -> AnyView {
    view! { <p class="note">{readable(words)}</p> }.into_any()
}

pub fn warning(words: &str) -> AnyView {
    view! { <p class="refusal" role="status">{readable(words)}</p> }.into_any()
}

/// A clause from a refusal, as a sentence.
pub fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at_checked(1).unwrap_or(("", clause));
    format!("{}{rest}.", first.to_ascii_uppercase())
}

/// A row of links that look like buttons. A link without an address is left out, and so is an empty
/// row.
pub fn buttons(links: &[(&str, Option<Address>)]) -> AnyView {
    let link = |(name, to): &(&str, Option<Address>)| {
        Some(view! { <a class="button" href=to.as_ref()?.url()>{name.to_string()}</a> })
    };
    let links: Vec<_> = links.iter().filter_map(link).collect();
    (!links.is_empty()).then(|| view! { <p class="link-buttons">{links}</p> }).into_any()
}

/// The bar at the top of a view, with an arrow that is named `back` and leads `to` a page.
pub fn title_bar(back: &'static str, to: String, title: AnyView) -> AnyView {
    view! {
        <div class="file-bar">
            <a class="tool" aria-label=back href=to><Icon name="back" /></a>
            <p class="file">{title}</p>
        </div>
    }
    .into_any()
}

/// `loading` is set before `src`, so that nothing is requested until the address has the device's
/// key.
pub fn image(url: String, description: String) -> AnyView {
    view! { <img loading="lazy" src=url alt=description /> }.into_any()
}

/// Words with a `remark` in small print.
pub fn titled(words: &str, remark: &str) -> AnyView {
    view! { <span><bdi>{readable(words)}</bdi> " " <small>{readable(remark)}</small></span> }
        .into_any()
}

/// A file's name, with its folder and `remarks` in small print.
pub fn name(path: &str, remarks: &[&str]) -> AnyView {
    let path = path.trim_end_matches('/');
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let details = [folder].into_iter().chain(remarks.iter().copied());
    titled(name, &details.filter(|detail| !detail.is_empty()).collect::<Vec<_>>().join(" · "))
}

/// A changed file's name, with the kind of change, a `remark`, and its counts of lines.
pub fn label(file: &ChangedFile, remark: &str) -> AnyView {
    let change = file.change.describe(file.from.as_deref());
    (name(&file.path, &[&change, remark]), counts(file.added, file.removed)).into_any()
}

pub fn counts(added: Option<u32>, removed: Option<u32>) -> AnyView {
    let text = |sign, lines: Option<u32>| lines.filter(|n| *n > 0).map(|n| format!(" {sign}{n}"));
    view! {
        {text('+', added).map(|text| view! { <ins>{text}</ins> })}
        {text('−', removed).map(|text| view! { <del>{text}</del> })}
    }
    .into_any()
}

/// The links to the three scopes, of which that of `address` is marked.
pub fn scopes(address: &Address) -> AnyView {
    let link = |scope| {
        let name = match scope {
            Scope::Turn => "Last turn",
            Scope::Uncommitted => "Uncommitted",
            Scope::Branch => "Branch",
        };
        let is_current = (address.scope == Some(scope)).to_string();
        view! { <a href=address.in_scope(scope).url() aria-current=is_current>{name}</a> }
    };
    view! { <nav class="scopes" aria-label="Which changes">{Scope::ALL.into_iter().map(link).collect_view()}</nav> }
        .into_any()
}
