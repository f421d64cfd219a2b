//! A conversation's messages, with each run of tool calls folded into one line.

use leptos::{ev::MouseEvent, html::Details, prelude::*};
use model::steps::{self, Step, Verb};

use crate::{
    browser::closest,
    reactive::{keyed_list, live, memo},
    wire::RenderedMessage,
};

/// One message, or the calls of one run.
type Group = Vec<RenderedMessage>;

#[component]
pub fn Messages(messages: Signal<Vec<RenderedMessage>>) -> impl IntoView {
    let groups = memo(move || {
        let messages = messages.read();
        let runs = messages.chunk_by(|a, b| a.step.is_some() && b.step.is_some());
        runs.map(<[_]>::to_vec).collect::<Vec<Group>>()
    });
    let opened = StoredValue::new(Vec::new());
    // A run keeps its elements while calls are added to it.
    let key = |first: &RenderedMessage| (first.at, first.step.is_none().then_some(first.hash));
    let firsts = move || groups.read().iter().map(|group| group[0].clone()).collect::<Vec<_>>();
    let show = move |first: RenderedMessage| match first.step {
        None => as_html(first),
        Some(_) => {
            let find = move || groups.read().iter().find(|group| group[0].at == first.at).cloned();
            view! { <Run calls=memo(move || find().unwrap_or_default()) opened /> }.into_any()
        }
    };
    keyed_list(firsts, key, show)
}

fn as_html(message: RenderedMessage) -> AnyView {
    view! { <div inner_html=message.html></div> }.into_any()
}

/// A run of one call shows that call's own line.
#[component]
fn Run(
    calls: Memo<Group>,
    /// The places of the calls in the runs that a person has opened. An older page or a failed call
    /// can give a run another first call, and so new elements.
    opened: StoredValue<Vec<u64>>,
) -> impl IntoView {
    let details = NodeRef::<Details>::new();
    let is_single = memo(move || calls.read().len() == 1);
    let is_open = move || {
        is_single.get()
            || calls.read_untracked().iter().any(|call| opened.read_value().contains(&call.at))
    };
    let on_click = move |event: MouseEvent| {
        let (Some(summary), Some(details)) = (closest(&event, "summary"), details.get_untracked())
        else {
            return;
        };
        let closes = details.open() && summary.parent_element().as_ref() == Some(&**details);
        let (calls, mut opened) = (calls.read_untracked(), opened.write_value());
        opened.retain(|at| calls.iter().all(|call| call.at != *at));
        opened.extend(calls.iter().map(|call| call.at).filter(|_| !closes));
    };
    let summary = move || {
        let calls = calls.read();
        let steps: Vec<&Step> = calls.iter().flat_map(|call| &call.step).collect();
        let sum = |count: fn(&&Step) -> u32| steps.iter().map(count).sum::<u32>();
        let (added, removed) = (sum(|step| step.added), sum(|step| step.removed));
        let has_edits = steps.iter().any(|step| step.verb == Verb::Edited);
        let lines = has_edits.then(|| (format!(" +{added}"), format!(" −{removed}"))).unzip();
        view! { <span>{steps::summary(&steps)} <ins>{lines.0}</ins> <del>{lines.1}</del></span> }
    };
    view! {
        <details node_ref=details class="run" open=is_open on:click=on_click>
            <summary hidden=move || is_single.get()>{live(summary)}</summary>
            {keyed_list(move || calls.get(), |call| (call.at, call.hash), as_html)}
        </details>
    }
    .into_any()
}
