//! A team's page: each member's split, live, where tmux has it, with its own prompt and reply box.

use leptos::prelude::*;
use model::{Code, Line, Output, Pane, PromptKind};

use super::pane::{
    key_bar::KeyBar,
    live_keys::{LiveKeys, LiveKeysField},
};
use crate::{
    components::{
        InProcessMembers, PaneName, Placement, PromptPanel, Scheduled, StatusLine, TaskProgress,
        Terminal, Under,
        reply::{ReplyBox, ReplyField, use_seen_target},
        set_response_status, use_team_members,
    },
    display::Icon,
    reactive::{live, memo},
    state::{Entry, use_app_state},
    urls::use_pane_id,
};

#[component]
pub fn TeamPage() -> impl IntoView {
    let (board, id) = (use_app_state().board, use_pane_id());
    let members = use_team_members(id.into());
    let offline = move || board.offline_machine_of(&id.get()?);
    let lead = memo(move || members.read().first().cloned());
    let lead = move || lead.get().map(|entry| RwSignal::from(entry.pane));
    if members.read_untracked().is_empty() {
        set_response_status(Code::NotFound);
    }
    let title = move || match lead() {
        Some(pane) => view! { <PaneName pane /> }.into_any(),
        None => {
            offline().map_or("This team has ended".into(), |name| name + " is offline").into_any()
        }
    };
    let class = move || if is_tiled(&members.read()) { "splits tiled" } else { "splits" };
    view! {
        <section class="pane team" aria-label="Team">
            <header class="pane-header">
                <a class="tool back" href="/" aria-label="All panes"><Icon name="back" /></a>
                <h2>{live(title)}</h2>
                {live(move || lead().map(|lead| view! { <TaskProgress lead /> }))}
            </header>
            <ul class="team-members">{live(move || lead().map(|lead| view! { <InProcessMembers lead /> }))}</ul>
            <div class=class>
                <For each=move || members.get() key=|entry| entry.key let:entry>
                    <Split entry />
                </For>
            </div>
        </section>
    }
    .into_any()
}

/// A pane's cells with its border: left, top, right and bottom.
fn cells(pane: &Pane) -> Option<[u32; 4]> {
    let (left, top) = pane.team.as_ref()?.corner?;
    let [left, top, width, height] = [left, top, pane.width, pane.height].map(u32::from);
    Some([left, top, left + width + 1, top + height + 1])
}

/// Whether the members all share a window, and none is zoomed over the others.
fn is_tiled(members: &[Entry]) -> bool {
    let all: Option<Vec<_>> = members.iter().map(|entry| cells(&entry.pane.read())).collect();
    let apart =
        |a: &[u32; 4], b: &[u32; 4]| a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];
    all.is_some_and(|all| {
        (0..all.len()).all(|at| all[..at].iter().all(|earlier| apart(earlier, &all[at])))
    })
}

/// One member's terminal, prompt, keys and reply box.
#[component]
fn Split(entry: Entry) -> impl IntoView {
    // The row's last lines stand in for the output until the socket has sent the output.
    let lines =
        entry.activity.read_untracked().preview.iter().map(|line| Line::plain(line)).collect();
    use_app_state().provide_output(entry.id.clone(), Output { lines, ..Output::default() });
    ReplyField::provide();

    let (href, pane) = (entry.id.page(), RwSignal::from(entry.pane));
    let name =
        move || pane.read().team.as_ref().map_or("team-lead", |team| &team.member).to_owned();
    let color = move || pane.read().team.as_ref().map(|team| team.color.clone());
    let area = move || {
        let [left, top, right, bottom] = cells(&pane.read())?.map(|cell| cell + 1);
        Some(format!("--area:{top}/{left}/{bottom}/{right}"))
    };
    view! {
        <section class="teammate" aria-label=name style=area data-status=move || pane.read().status.as_str()>
            <a href=href>
                <bdi class="member" data-color=color>{live(name)}</bdi>
                <StatusLine pane under=Under::Teammate />
                <Icon name="back" />
            </a>
            <Terminal pane />
            <Dock pane />
        </section>
    }
    .into_any()
}

#[component]
fn Dock(pane: RwSignal<Pane>) -> impl IntoView {
    let target = use_seen_target(pane);
    let live_keys = LiveKeys::new(target);
    let class = move || match pane.read().prompt.as_ref().map(|prompt| prompt.kind) {
        _ if pane.read().dead => "dock ended",
        _ if live_keys.on.get() => "dock live",
        Some(PromptKind::Secret) => "dock secret",
        Some(_) if !pane.read().accepts_text => "dock asking",
        _ => "dock",
    };
    let controls = move || {
        let id = format!("reply-{}", pane.read_untracked().id);
        view! {
            <KeyBar target live_keys reply_form=id.clone() />
            <LiveKeysField keys=live_keys />
            <ReplyBox pane target id />
        }
    };
    view! {
        <div class=class>
            <PromptPanel pane placement=Placement::Page />
            <Scheduled pane />
            {use_app_state().may_act_on(&pane.read_untracked()).then(controls)}
        </div>
    }
    .into_any()
}
