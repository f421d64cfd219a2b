//! The agents that can be restored, as the fields of the Restore page's forms.

use maud::{Markup, html};
use model::LostAgent;

use crate::text::{exact, readable};

/// A check box for each agent. With `is_fleet`, each row also names the agent's machine.
pub fn lost_agents(agents: &[LostAgent], is_fleet: bool) -> Markup {
    html! {
        @for agent in agents {
            label class="setting" {
                input type="checkbox" name="ids" value=(exact(&agent.id))
                    checked[agent.problem.is_none()];
                span {
                    bdi { (readable(&agent.session)) } " "
                    @if agent.skips_permissions { em class="risky" { "Skips permissions" } }
                    small {
                        (readable(&agent.path))
                        @if is_fleet { " on " (readable(&agent.machine)) }
                        @for tag in &agent.tags { " #" (readable(tag)) }
                    }
                    small class="about" { code { (readable(&agent.command)) } }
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
            button class="button destroy" name="ids" value=(exact(&agent.id)) {
                span { "Start " bdi { (readable(&agent.session)) } " anyway" }
            }
        }
    }
}
