//! Reads a page of a pane's conversation, and adds the messages that only the pane's screen shows.

use std::sync::Arc;

use detect::TranscriptFormat;
use model::{
    Code, Conversation, ConversationImage, CurrentConversation, Image, Message, PageCursor,
    Refusal, Role, Tone,
};
use transcript::find::Found;
use watch::{PaneSnapshot, Watcher};

use crate::{
    identify::{conversation_id, identify},
    work,
};

/// The position given to messages from the screen. The number is past any position in a transcript,
/// and still exact as a JavaScript number.
const ON_SCREEN: u64 = 1 << 52;

pub async fn read(
    watcher: &Watcher,
    snapshot: Arc<PaneSnapshot>,
    cursor: PageCursor,
) -> Result<Conversation, Refusal> {
    let dropped = watcher.state().work(&snapshot.pane).and_then(|work| work.dropped_note.clone());
    let work = watcher.state().work(&snapshot.pane).cloned();
    let config = watcher.config().clone();
    disk::read(snapshot.agent_files(), move || match identify(&config, &snapshot) {
        Found::Certain(transcript) => {
            let mut page = transcript.read(&cursor).map_err(|error| {
                Code::Storage.because(format!("can't read the agent's transcript: {error}"))
            })?;
            let turns = page.messages.iter_mut().flat_map(|message| &mut message.previous_turn);
            for file in turns.flat_map(|turn| &mut turn.files) {
                file.path = work::absolute(&snapshot.pane, &file.path);
            }
            if cursor.before.is_none() {
                add_from_screen(&mut page.messages, &snapshot, dropped);
            }
            if let Some(work) = work.filter(|work| work.path.as_deref() == Some(transcript.path()))
            {
                page.todos = work.todos(&snapshot.pane).to_vec();
                page.subagents = work.inside.subagents;
            }
            Ok(page)
        }
        Found::NotYet => Ok(Conversation::default()),
        Found::Unknown => {
            Ok(Conversation { unavailable: Some(advice(&snapshot)), ..Conversation::default() })
        }
    })
    .await?
}

/// Reads a page of the conversation of the pane's subagent with this `id`.
pub async fn read_subagent(
    watcher: &Watcher,
    snapshot: Arc<PaneSnapshot>,
    id: String,
    cursor: PageCursor,
) -> Result<Conversation, Refusal> {
    let subagents = watcher.state().work(&snapshot.pane).map(|work| work.inside.subagents.clone());
    let config = watcher.config().clone();
    disk::read(snapshot.agent_files(), move || {
        let file = match identify(&config, &snapshot) {
            Found::Certain(transcript) => transcript.subagent(&id),
            Found::NotYet | Found::Unknown => None,
        };
        let file =
            file.ok_or_else(|| Code::NotFound.because("this conversation has no such subagent"))?;
        let page = file.read(&cursor).map_err(|error| {
            Code::Storage.because(format!("can't read the subagent's transcript: {error}"))
        })?;
        let (task, subagents) = (Some(file.task().to_owned()), subagents.unwrap_or_default());
        Ok(Conversation { task, subagents, ..page })
    })
    .await?
}

/// Reads an image from the transcript of the pane's agent, or of one of its subagents.
pub async fn read_image(
    watcher: &Watcher,
    snapshot: Arc<PaneSnapshot>,
    wanted: ConversationImage,
) -> Result<Image, Refusal> {
    let (config, files) = (watcher.config().clone(), snapshot.agent_files());
    let read = move || {
        let Found::Certain(transcript) = identify(&config, &snapshot) else { return None };
        let ConversationImage { conversation, subagent, image } = wanted;
        match subagent {
            Some(id) => transcript.subagent(&id)?.image(&conversation, &image).ok()?,
            None => transcript.image(&conversation, &image).ok()?,
        }
    };
    let found = disk::read(files, read).await?;
    found.ok_or_else(|| Code::NotFound.because("this conversation has no such image"))
}

/// Returns the id of the pane's conversation. The transcript is looked for afresh, since `/clear`
/// may have started a new one a moment ago.
pub async fn current(
    watcher: &Watcher,
    snapshot: Arc<PaneSnapshot>,
) -> Result<CurrentConversation, Refusal> {
    let (config, files) = (watcher.config().clone(), snapshot.agent_files());
    let id = disk::read(files, move || conversation_id(&identify(&config, &snapshot), &snapshot));
    Ok(CurrentConversation(id.await?))
}

fn add_from_screen(messages: &mut Vec<Message>, snapshot: &PaneSnapshot, dropped: Option<String>) {
    if !snapshot.pane.status.is_at_work() {
        // An agent at rest has no queued messages, even if an earlier run left some in the
        // transcript.
        messages.retain(|message| !message.queued);
        messages
            .extend(dropped.map(|note| Message::new(ON_SCREEN, Role::Assistant, Tone::Note, note)));
    } else if !messages.iter().any(|message| message.queued) {
        let queued = (ON_SCREEN..).zip(detect::hints::queued(&snapshot.evidence.screen));
        messages.extend(queued.map(|(at, text)| Message {
            queued: true,
            ..Message::new(at, Role::User, Tone::Normal, text)
        }));
    }
}

fn advice(snapshot: &PaneSnapshot) -> String {
    let Some(profile) = &snapshot.verdict.agent else {
        return "No agent is running in this pane.".to_owned();
    };
    let name = &profile.name;
    let place = profile.folder.as_ref().map_or_else(String::new, |folder| {
        let named =
            folder.variable.as_ref().map(|variable| format!("its `{variable}`, or else in "));
        format!("{}`~/{}`", named.unwrap_or_default(), folder.default.display())
    });
    match profile.transcript {
        Some(TranscriptFormat::Codex) => format!(
            "{name}'s shared daemon does not say which conversation is this pane's. Start it with \
             `cx` or `codex --no-daemon`, or add `thread-id` to `terminal_title` under `[tui]` in its \
             `config.toml`."
        ),
        Some(TranscriptFormat::Gemini) => format!(
            "{name} does not say which conversation is this pane's. It is known only for a new one, \
             while no other has been used in the same folder since."
        ),
        Some(TranscriptFormat::Opencode) => format!(
            "{name} says which conversation is this pane's only in the terminal's title, and that \
             title does not single out one in its store on this machine. Give the conversation a \
             name of its own with `/rename`, and leave {name}'s terminal title switched on."
        ),
        Some(_) => format!(
            "{name} has not said which conversation is this pane's. It does so once it has \
             started, if it runs on this machine as the same user. Its files are looked for in {place}."
        ),
        None => format!("{name}'s conversations can't be read."),
    }
}
