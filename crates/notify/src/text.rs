//! What a notification says, and which answers it offers. Pure.

use model::{ChoiceRole, Notice, Pane, Prompt, PromptKind};

use crate::{Alert, Kind};

/// What a phone shows of an opened notification, with room to spare.
const BODY_CHARS: usize = 160;
const BODY_LINES: usize = 4;

/// A program's own words get more room. Any more might not fit in a push's 4 KB.
const NOTICE_CHARS: usize = 500;
const NOTICE_TITLE_CHARS: usize = 80;

/// Of a session, a tag, a program or a machine.
const NAME_CHARS: usize = 32;

/// How a command's reason starts. The reason itself is cut short to fit a card.
const ASKS_TO_RUN: &str = "asks to run:";

/// A notification, before any channel has shaped it.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub title: String,
    pub body: String,
    /// The page that it opens.
    pub path: String,
    /// A later message with the same topic replaces this one.
    pub topic: String,
    pub offers: Vec<Offer>,
}

/// A button's label, and the option of the prompt that it chooses.
pub type Offer = (&'static str, usize);

/// How to word things for one audience.
#[derive(Clone, Copy)]
pub struct Voice<'a> {
    /// Our own machine, which goes without saying.
    pub machine: &'a str,
    /// Says nothing that a pane has printed.
    pub names_only: bool,
}

impl Message {
    /// The message for one alert, or for a burst with the most urgent first.
    pub fn of(alerts: &[Alert], voice: Voice) -> Self {
        match alerts {
            [alert] => single(alert, voice),
            _ => merged(alerts, voice),
        }
    }

    pub fn test() -> Self {
        Self {
            title: "Agent Monitor".into(),
            body: "This is a test. Notifications reach you here.".into(),
            path: "/settings".into(),
            topic: "test".into(),
            offers: Vec::new(),
        }
    }
}

fn single(alert: &Alert, voice: Voice) -> Message {
    let pane = &alert.pane;
    if let (Kind::Notice, Some(notice), false) = (alert.kind, &pane.notice, voice.names_only) {
        return announced(pane, notice, voice);
    }
    let prompt = pane.prompt.as_ref().filter(|_| alert.kind == Kind::Waiting);
    let whole = match prompt {
        _ if voice.names_only => summary(alert.kind).to_owned(),
        Some(prompt) => asking(pane, prompt),
        None => outcome(pane),
    };
    let body = fit(&whole);
    let is_whole = !voice.names_only && body == whole;
    Message {
        title: who(pane, voice),
        body,
        path: pane.id.page(),
        topic: topic(alert.kind, pane),
        offers: prompt.map(|prompt| offers(pane, prompt, is_whole)).unwrap_or_default(),
    }
}

fn announced(pane: &Pane, notice: &Notice, voice: Voice) -> Message {
    let mut parts = vec![notice.title.as_str(), &notice.subtitle, &notice.body];
    parts.retain(|part| !part.is_empty());
    let title = match parts.len() {
        0 | 1 => who(pane, voice),
        _ => format!("{} · {}", place(pane, voice), clip(parts.remove(0), NOTICE_TITLE_CHARS)),
    };
    Message {
        title,
        body: clip(&parts.join("\n"), NOTICE_CHARS),
        path: pane.id.page(),
        topic: topic(Kind::Notice, pane),
        offers: Vec::new(),
    }
}

/// A pane's new status replaces its last. A notice replaces nothing.
fn topic(kind: Kind, pane: &Pane) -> String {
    let notice = pane.notice.as_ref().filter(|_| kind == Kind::Notice);
    format!("{}{}", pane.uid, notice.map_or("", |notice| &notice.id))
}

fn merged(alerts: &[Alert], voice: Voice) -> Message {
    let count = |kind| alerts.iter().filter(|alert| alert.kind == kind).count();
    let counts = Kind::ALL.into_iter().filter(|kind| count(*kind) > 0);
    let counts: Vec<_> = counts.map(|kind| format!("{} {}", count(kind), kind.as_str())).collect();
    let listed = if alerts.len() > BODY_LINES { BODY_LINES - 1 } else { BODY_LINES };
    let line = |alert: &Alert| {
        let Message { title, body, .. } = single(alert, voice);
        format!("{title} {}", name(&body))
    };
    let mut lines: Vec<_> = alerts.iter().take(listed).map(line).collect();
    if alerts.len() > listed {
        lines.push(format!("and {} more", alerts.len() - listed));
    }
    Message {
        title: counts.join(", "),
        body: lines.join("\n"),
        path: "/".into(),
        topic: alerts.iter().map(|alert| topic(alert.kind, &alert.pane)).collect(),
        offers: Vec::new(),
    }
}

/// Such as `shop · Claude`, or `shop on devbox · make`.
fn who(pane: &Pane, voice: Voice) -> String {
    let program = pane.agent.map_or(pane.command.as_str(), |agent| agent.name());
    format!("{} · {}", place(pane, voice), name(teammate(pane).unwrap_or(program)))
}

/// The teammate that the pane is, or whose prompt it shows.
fn teammate(pane: &Pane) -> Option<&str> {
    let team = pane.team.as_ref()?;
    let name = if pane.lead().is_some() { &team.member } else { &team.asker };
    Some(name.as_str()).filter(|name| !name.is_empty())
}

fn place(pane: &Pane, voice: Voice) -> String {
    let own = name(pane.tags.first().unwrap_or(&pane.session));
    if pane.machine == voice.machine { own } else { format!("{own} on {}", name(&pane.machine)) }
}

fn summary(kind: Kind) -> &'static str {
    match kind {
        Kind::Waiting => "is waiting for you",
        Kind::Failed => "has failed",
        Kind::Done => "is done",
        Kind::Notice => "has a message",
    }
}

fn asking(pane: &Pane, prompt: &Prompt) -> String {
    let reason =
        pane.reason.strip_prefix(teammate(pane).unwrap_or_default()).unwrap_or(&pane.reason);
    let runs = reason.trim_start().starts_with(ASKS_TO_RUN);
    match &prompt.detail {
        _ if prompt.kind == PromptKind::Secret => pane.reason.clone(),
        Some(command) if runs => format!("{ASKS_TO_RUN} {command}"),
        _ if prompt.question.is_empty() && prompt.detail.is_none() => pane.reason.clone(),
        Some(detail) if prompt.question.is_empty() => detail.clone(),
        Some(detail) => format!("{}\n{detail}", prompt.question),
        None => prompt.question.clone(),
    }
}

/// An agent that is done has no reason to speak of, so its last words follow.
fn outcome(pane: &Pane) -> String {
    let last_words = pane.agent.is_some() && !pane.question && !pane.preview.is_empty();
    let said = pane.preview.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
    match last_words && !said.contains(&pane.reason) {
        true => format!("{}\n{said}", pane.reason),
        false => pane.reason.clone(),
    }
}

/// Allow-once and deny, and no allow for what the notification does not show in full.
fn offers(pane: &Pane, prompt: &Prompt, is_whole: bool) -> Vec<Offer> {
    let only = |role| {
        let mut found = prompt.options.iter().enumerate().filter(|(_, it)| it.role == role);
        found.next().filter(|_| role == ChoiceRole::Deny || found.next().is_none()).map(|it| it.0)
    };
    let (Some(deny), PromptKind::Choice) = (only(ChoiceRole::Deny), prompt.kind) else {
        return Vec::new();
    };
    // An agent's bare "Proceed?" is about something that we could not read.
    let is_known =
        is_whole && !prompt.truncated && (prompt.detail.is_some() || pane.agent.is_none());
    let (yes, no) = if pane.agent.is_some() { ("Allow", "Deny") } else { ("Yes", "No") };
    let allow = only(ChoiceRole::Allow).filter(|_| is_known).map(|index| (yes, index));
    allow.into_iter().chain([(no, deny)]).collect()
}

fn fit(text: &str) -> String {
    let end = text.match_indices('\n').nth(BODY_LINES - 1).map_or(text.len(), |(at, _)| at);
    let more = if end < text.len() { "…" } else { "" };
    clip(&format!("{}{more}", &text[..end]), BODY_CHARS)
}

fn name(text: &str) -> String {
    clip(&text.replace('\n', " "), NAME_CHARS)
}

/// Also makes plain whatever could hide or reorder the text around it.
fn clip(text: &str, limit: usize) -> String {
    let deceives = |c: char| {
        c.is_control() && c != '\n'
            || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let chars = text.chars().map(|c| if deceives(c) { char::REPLACEMENT_CHARACTER } else { c });
    match text.chars().nth(limit) {
        Some(_) => chars.take(limit - 1).chain(['…']).collect(),
        None => chars.collect(),
    }
}
