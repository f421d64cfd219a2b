//! What several pages share.

mod chunk;
mod clock_time;
mod fields;
mod keyed;
mod labels;
mod navigation;
mod notes;
mod notices;
mod page;
mod prompt;
mod quota;
pub mod reply;
mod scheduled;
mod scroll_pin;
mod server_form;
mod sheet;
mod status_line;
mod team;
mod terminal;
mod unread;

pub(crate) use self::chunk::chunk;
#[cfg(feature = "hydrate")]
pub use self::scheduled::SCHEDULED;
pub use self::{
    chunk::{BuildView, LazyView},
    clock_time::ClockTime,
    fields::{as_textarea_markup, is_composing, keep_focus, no_autocorrect},
    keyed::Keyed,
    labels::{PaneName, StatusBadge, doing, program, status_word},
    navigation::Navigation,
    notes::{LastNotification, Notes, ProgressBar},
    notices::{Banners, Notice},
    page::{Loaded, Row, Section, SubPage, set_response_status},
    prompt::{Placement, PromptPanel},
    quota::Quota,
    scheduled::{RepliesWithoutPane, Scheduled},
    scroll_pin::ScrollPin,
    server_form::{FormAction, FormFunction, ServerForm},
    sheet::Sheet,
    status_line::{StatusLine, Under},
    team::{InProcessMembers, TaskProgress, TeamSummary, use_team_members},
    terminal::{Terminal, line::condensed},
    unread::NextUnread,
};
