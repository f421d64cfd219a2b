//! The agents that can be restored, as the fields of the Restore page's forms.

use maud::{Markup, html};
use model::{LostAgent, folder_in_session_name};

use crate::text::{exact, readable};

/// A check box for each agent. With `is_fleet`, each row also names the agent's machine.
pub fn lost_agents(agents: &[LostAgent], is_fleet: bool) -> Markup {
    html! {
        @for agent in agents {
            label class="setting" {
                input type="checkbox" name="ids" value=(exact(&agent.id))
                    checked[agent.problem.is_none()];
                span {
                    bdi class="title" { (readable(title(agent))) } " "
                    small {
                        (readable(&agent.path))
                        @if is_fleet { " on " (readable(&agent.machine)) }
                        " · " (readable(&agent.agent_name))
                        @for tag in &agent.tags { " #" (readable(tag)) }
                        @if agent.skips_permissions { " · " em class="risky" { "Skips permissions" } }
                    }
                    " " small { code { (readable(&command(agent))) } }
                    small { (readable(&agent.notes.join(" "))) }
                    @if let Some(why) = &agent.problem {
                        small class="failure" { "It can't be restored as it was: " (readable(why)) "." }
                    }
                }
            }
        }
    }
}

/// A button for each agent that starts only if a person forces it to.
pub fn start_anyway(agents: &[LostAgent]) -> Markup {
    html! {
        @for agent in agents.iter().filter(|agent| agent.can_force) {
            button class="button danger" name="ids" value=(exact(&agent.id)) {
                span { "Start “" bdi { (readable(title(agent))) } "” anyway" }
            }
        }
    }
}

/// The agent's task, or else the name that a person gave its session, or else its folder's name.
fn title(LostAgent { task, session, path, .. }: &LostAgent) -> &str {
    match (task, folder_in_session_name(session)) {
        (Some(task), _) => task,
        (None, Some(folder)) => path.rsplit_once('/').map_or(folder, |(_, name)| name),
        (None, None) => session,
    }
}

/// The command without the conversation's id, which tells a person nothing.
fn command(LostAgent { command, conversation, .. }: &LostAgent) -> String {
    conversation.as_ref().map_or_else(|| command.clone(), |id| command.replace(id, "…"))
}
