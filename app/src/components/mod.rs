//! What several pages share.

mod clock_time;
mod fields;
mod keyed;
mod labels;
mod metadata;
mod notices;
mod page;
mod prompt;
mod quota;
mod receipt;
pub mod reply;
mod scheduled;
mod scroll_pin;
mod server_form;
mod team;
mod terminal;
mod unread;

pub use self::{
    clock_time::ClockTime,
    fields::{as_textarea_markup, is_composing, keep_focus, no_autocorrect},
    keyed::Keyed,
    labels::{PaneName, StatusBadge, StatusLine, doing, program, status_word},
    metadata::{LastNotification, Metadata, ProgressBar},
    notices::{Banners, Notice},
    page::{Loaded, Row, Section, SubPage, set_response_status},
    prompt::{Placement, PromptPanel},
    quota::Quota,
    receipt::ShortReceipt,
    scheduled::{RepliesWithoutPane, Scheduled},
    scroll_pin::ScrollPin,
    server_form::{FormAction, ServerForm},
    team::{InProcessMembers, TaskProgress, TeamSummary, use_team_members},
    terminal::{Terminal, line::condensed},
    unread::NextUnread,
};
