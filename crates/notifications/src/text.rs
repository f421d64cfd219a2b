//! What a notification says, and which answers it offers. Does no I/O.

use model::{ChoiceRole, Notice, Pane, Prompt, PromptKind, Status};

use crate::{Alert, Kind, alert::PAUSED};

/// What a phone shows of an opened notification, with room to spare.
const BODY_CHARS: usize = 160;
const BODY_LINES: usize = 4;
/// Less than this of a command's description would say nothing.
const LEAST_DESCRIPTION_CHARS: usize = 24;

/// A program's own notice may be longer. Any more than this might not fit in a push's 4 KB.
const NOTICE_CHARS: usize = 500;
const NOTICE_TITLE_CHARS: usize = 80;

/// The longest name of a session, a tag, a program or a machine.
const NAME_CHARS: usize = 32;
const TASK_CHARS: usize = 48;

/// The start of the reason of a pane that asks to run a command. The command in the reason is cut
/// short to fit a dashboard row, so the prompt's own text is used here.
const ASKS_TO_RUN: &str = "asks to run:";

/// A notification, before any channel has shaped it.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub title: String,
    pub body: String,
    /// The page that the notification opens.
    pub path: String,
    /// A later message with the same topic replaces this message.
    pub topic: String,
    pub offers: Vec<Offer>,
}

/// A button's label, and the option of the prompt that it chooses.
pub type Offer = (&'static str, usize);

/// How to word things for one audience.
#[derive(Clone, Copy)]
pub struct TextOptions<'a> {
    /// This machine's name, which is left out of titles.
    pub machine: &'a str,
    /// Leaves out everything that a pane has printed.
    pub names_only: bool,
}

impl Message {
    /// The message for one alert, or for a burst with the most urgent first.
    pub fn of(alerts: &[Alert], options: TextOptions) -> Self {
        match alerts {
            [alert] => single(alert, options),
            _ => merged(alerts, options),
        }
    }

    /// The message for a scheduled reply that failed. `pane` is `None` if the pane has closed.
    pub fn unsent(
        failed: &model::AddressedReply,
        pane: Option<&Pane>,
        options: TextOptions,
    ) -> Self {
        let reply = &failed.reply;
        let failure = reply.failure.as_deref().unwrap_or_default();
        let body = match options.names_only {
            true => "Your scheduled reply has failed.".to_owned(),
            false => format!("Your scheduled reply has failed. {failure}\n{}", reply.text),
        };
        Self {
            title: pane.map_or_else(|| name(&failed.session), |pane| who(pane, options)),
            body: clip(&body, NOTICE_CHARS),
            path: pane.map_or_else(|| "/".to_owned(), |pane| pane.id.page()),
            topic: format!("{}{}", failed.uid, reply.id),
            offers: Vec::new(),
        }
    }

    /// The warning that a window of an account's quota is near its end.
    pub fn quota(
        account: &model::Account,
        window: &model::QuotaWindow,
        now: model::Timestamp,
        options: TextOptions,
    ) -> Self {
        let mut whose = clip(&account.name, TASK_CHARS);
        if account.machine != options.machine {
            whose += &format!(" on {}", name(&account.machine));
        }
        // The phone's time zone is not known here, so the reset is given as a wait.
        let minutes = window.resets_at.since(now).as_secs().div_ceil(60);
        let wait = match (minutes / 1440, minutes / 60 % 24, minutes % 60) {
            (0, 0, minutes) => format!("{minutes}m"),
            (0, hours, minutes) => format!("{hours}h {minutes}m"),
            (days, hours, _) => format!("{days}d {hours}h"),
        };
        let (used, length) = (window.used_percent, name(&window.name));
        Self {
            body: format!("{used}% of the {length} quota is used. It resets in {wait}."),
            path: "/".into(),
            topic: format!("quota {whose} {length}"),
            title: whose,
            offers: Vec::new(),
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

fn single(alert: &Alert, options: TextOptions) -> Message {
    let pane = &alert.pane;
    if let (Kind::Notice, Some(notice), false) = (alert.kind, &pane.notice, options.names_only) {
        return announced(pane, notice, options);
    }
    let prompt = pane.prompt.as_ref().filter(|_| alert.kind == Kind::Waiting);
    let whole = match prompt {
        _ if options.names_only => summary(alert).to_owned(),
        _ if alert.is_pause() => {
            format!("Usage limit reached: {}, then it continues by itself.", pane.reason)
        }
        Some(prompt) if pane.shows_limit_menu() => format!("{}\n{}", pane.reason, prompt.question),
        Some(prompt) => collision_warning(prompt) + &asking(pane, prompt),
        None => outcome(pane),
    };
    let body = fit(&whole);
    let is_whole = !options.names_only && body == whole;
    // The description gets only the room that the command leaves, so it never hides the command or
    // costs the Allow button.
    let has_room = is_whole
        && body.lines().count() < BODY_LINES
        && body.chars().count() + LEAST_DESCRIPTION_CHARS <= BODY_CHARS;
    let body = match prompt.and_then(|prompt| prompt.description.as_ref()) {
        Some(description) if has_room => fit(&format!("{body}\n“{description}”")),
        _ => body,
    };
    Message {
        title: who(pane, options),
        body,
        path: pane.id.page(),
        topic: topic(alert.kind, pane),
        offers: prompt.map(|prompt| offers(pane, prompt, is_whole)).unwrap_or_default(),
    }
}

fn announced(pane: &Pane, notice: &Notice, options: TextOptions) -> Message {
    let mut parts = vec![notice.title.as_str(), &notice.subtitle, &notice.body];
    parts.retain(|part| !part.is_empty());
    let title = match parts.len() {
        0 | 1 => who(pane, options),
        _ => format!("{} · {}", place(pane, options), clip(parts.remove(0), NOTICE_TITLE_CHARS)),
    };
    Message {
        title,
        body: clip(&parts.join("\n"), NOTICE_CHARS),
        path: pane.id.page(),
        topic: topic(Kind::Notice, pane),
        offers: Vec::new(),
    }
}

/// The message's topic. A pane's new status replaces the pane's previous notification, but a notice
/// never replaces a notification.
fn topic(kind: Kind, pane: &Pane) -> String {
    let notice = pane.notice.as_ref().filter(|_| kind == Kind::Notice);
    format!("{}{}", pane.uid, notice.map_or("", |notice| &notice.id))
}

fn merged(alerts: &[Alert], options: TextOptions) -> Message {
    let count = |word| alerts.iter().filter(|alert| alert.word() == word).count();
    let words = Kind::ALL.map(Kind::as_str).into_iter().chain([PAUSED]);
    let counts = words.filter(|word| count(*word) > 0);
    let counts: Vec<_> = counts.map(|word| format!("{} {word}", count(word))).collect();
    let listed = if alerts.len() > BODY_LINES { BODY_LINES - 1 } else { BODY_LINES };
    let line = |alert: &Alert| {
        let Message { title, body, .. } = single(alert, options);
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

/// The title that names a pane, such as `Fix the cart · shop · Claude` or `shop on devbox · make`.
fn who(pane: &Pane, options: TextOptions) -> String {
    let program = name(teammate(pane).or(pane.agent_name()).unwrap_or(&pane.command));
    // A tag is a name, and is shown in place of the folder or session. Any other task is made of
    // typed text, so "names only" leaves it out.
    match pane.task.as_ref().filter(|_| pane.tags.is_empty() && !options.names_only) {
        Some(task) => {
            let branch = pane.git.as_ref().map(|git| format!(" ({})", name(&git.branch)));
            let (task, place) = (clip(task, TASK_CHARS), place(pane, options));
            format!("{task} · {place}{} · {program}", branch.unwrap_or_default())
        }
        None => format!("{} · {program}", place(pane, options)),
    }
}

/// The name of the teammate that runs in the pane, or whose prompt the pane shows.
fn teammate(pane: &Pane) -> Option<&str> {
    let team = pane.team.as_ref()?;
    let name = if pane.lead().is_some() { &team.member } else { &team.asker };
    Some(name.as_str()).filter(|name| !name.is_empty())
}

fn place(pane: &Pane, options: TextOptions) -> String {
    let own = name(pane.tags.first().map_or(pane.place(), String::as_str));
    if pane.machine == options.machine { own } else { format!("{own} on {}", name(&pane.machine)) }
}

fn summary(alert: &Alert) -> &'static str {
    match alert.kind {
        _ if alert.is_pause() => "is paused at a usage limit",
        Kind::Waiting => "is waiting for you",
        Kind::Failed => "has failed",
        Kind::Done => "is done",
        Kind::Notice => "has a message",
    }
}

/// The warning about a collision. It comes first in the body, so that cutting the body short never
/// leaves the warning out.
fn collision_warning(prompt: &Prompt) -> String {
    prompt
        .collisions
        .first()
        .map(|collision| format!("⚠ {}\n", collision.warning()))
        .unwrap_or_default()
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

/// Describes how a turn ended. The `reason` of an agent that is done says little, so the turn's
/// summary or the pane's last lines are added.
fn outcome(pane: &Pane) -> String {
    if let Some(turn) = pane.last_turn.as_ref().filter(|turn| !turn.answer.is_empty()) {
        let words =
            if pane.status == Status::Done && !pane.question { &turn.answer } else { &pane.reason };
        return format!("{}\n{words}", turn.summary()).trim_start().to_owned();
    }
    let last_words = pane.agent.is_some() && !pane.question && !pane.preview.is_empty();
    let said = pane.preview.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
    match last_words && !said.contains(&pane.reason) {
        true => format!("{}\n{said}", pane.reason),
        false => pane.reason.clone(),
    }
}

/// The buttons: allow once, and deny. Allow is left out unless the notification shows the whole
/// request.
fn offers(pane: &Pane, prompt: &Prompt, is_whole: bool) -> Vec<Offer> {
    let only = |role| {
        let mut found = prompt.options.iter().enumerate().filter(|(_, option)| option.role == role);
        found
            .next()
            .filter(|_| role == ChoiceRole::Deny || found.next().is_none())
            .map(|(index, _)| index)
    };
    let deny = only(ChoiceRole::Deny).filter(|_| !pane.read_only);
    let (Some(deny), PromptKind::Choice) = (deny, prompt.kind) else {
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

/// Shortens text to `limit` characters, and replaces any character that could hide or reorder the
/// text around it.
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
