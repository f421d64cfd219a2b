//! The agents that can be restored, as the fields of the Restore page's forms.

use model::LostAgent;

use super::escape::{exact, text};

/// A check box for each. `is_fleet` says whether their machines are named.
pub fn lost_agents(agents: &[LostAgent], is_fleet: bool) -> String {
    let row = |agent: &LostAgent| {
        let machine = if is_fleet { format!(" on {}", agent.machine) } else { String::new() };
        let tags: String = agent.tags.iter().map(|tag| format!(" #{tag}")).collect();
        let problem = agent.problem.as_ref().map(|why| {
            format!(
                r#"<small class="failure">It can't be restored as it was: {}.</small>"#,
                text(why)
            )
        });
        format!(
            r#"<label class="setting"><input type="checkbox" name="ids" value="{}"{}><span><bdi>{}</bdi> {}<small>{}</small><small class="about"><code>{}</code></small><small>{}</small>{}</span></label>"#,
            exact(&agent.id),
            if problem.is_none() { " checked" } else { "" },
            text(&agent.session),
            if agent.skips_permissions {
                r#"<em class="risky">Skips permissions</em>"#
            } else {
                ""
            },
            text(&format!("{}{machine}{tags}", agent.path)),
            text(&agent.command),
            text(&agent.notes.join(" ")),
            problem.as_deref().unwrap_or_default(),
        )
    };
    agents.iter().map(row).collect()
}

/// A button for each that only a separate choice starts.
pub fn start_anyway(agents: &[LostAgent]) -> String {
    let button = |agent: &LostAgent| {
        let (id, name) = (exact(&agent.id), text(&agent.session));
        format!(
            r#"<button class="button destroy" name="ids" value="{id}"><span>Start <bdi>{name}</bdi> anyway</span></button>"#
        )
    };
    agents.iter().filter(|agent| agent.can_force).map(button).collect()
}
