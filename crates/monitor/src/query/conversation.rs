//! Finds a pane's transcript anew for each read, since `/clear` starts another.

use std::sync::Arc;

use model::{Agent, Code, Conversation, Refusal, Stretch};
use transcript::find::{self, Found};

use super::{blocking, open_files};
use crate::{Config, Monitor, Sight};

/// An agent leads its job, or comes right under a wrapper or two.
const CANDIDATES: usize = 3;

pub async fn read(
    monitor: &Monitor,
    sight: Arc<Sight>,
    stretch: Stretch,
) -> Result<Conversation, Refusal> {
    let first_message = monitor.0.gate.first_messages.of(&sight.pane);
    let config = monitor.0.config.clone();
    let conversation = blocking(move || match identify(&config, &sight) {
        Found::Certain(transcript) => transcript.read(&stretch).map_err(|error| {
            Code::Storage.because(format!("can't read the agent's transcript: {error}"))
        }),
        Found::NotYet => Ok(Conversation::default()),
        Found::Unknown => {
            Ok(Conversation { unavailable: Some(advice(&sight).into()), ..Conversation::default() })
        }
    });
    Ok(Conversation { first_message, ..conversation.await? })
}

fn identify(config: &Config, sight: &Sight) -> Found {
    let job = sight.evidence.foreground.iter();
    let mut processes = job.flat_map(|job| &job.processes).take(CANDIDATES);
    let known = |found: Found| Some(found).filter(|found| *found != Found::Unknown);
    let found = match sight.pane.agent {
        Some(Agent::Claude) => {
            let (folder, state) = (&config.claude_folder, &sight.state);
            match sight.pane.team.as_ref().filter(|_| sight.pane.lead().is_some()) {
                Some(team) => Some(find::teammate(folder, &team.name, &team.member, &state.path)),
                None => processes.find_map(|it| known(find::claude(folder, it.pid, state.number))),
            }
        }
        Some(Agent::Codex) => known(find::codex_by_title(&config.codex_folder, &sight.state.title))
            .or_else(|| {
                // The shared daemon has every pane's transcript open.
                let own = processes.filter(|it| !it.argv.iter().any(|word| word == "app-server"));
                own.map(|it| find::codex_by_files(&open_files::of(it.pid))).find_map(known)
            }),
        _ => None,
    };
    found.unwrap_or(Found::Unknown)
}

fn advice(sight: &Sight) -> &'static str {
    match sight.pane.agent {
        Some(Agent::Claude) => {
            "Claude Code has not said which conversation is this pane's. It does so once it has \
             started, if it runs on this machine and has the same `CLAUDE_CONFIG_DIR` as Agent Monitor."
        }
        Some(Agent::Codex) => {
            "Codex's shared daemon does not say which conversation is this pane's. Start Codex with \
             `cx` or `codex --no-daemon`, or add `thread-id` to `terminal_title` under `[tui]` in its \
             `config.toml`."
        }
        Some(_) => "Only the conversations of Claude Code and Codex can be read.",
        None => "No agent is running in this pane.",
    }
}
