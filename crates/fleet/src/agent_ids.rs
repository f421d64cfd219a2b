//! Serde for a report's panes. A hub of version 0.1.0 refuses a whole report that has an agent's id
//! which it does not know, so a newer id travels only in the pane's `profile`, which that hub skips.

use model::{Pane, ServerMessage};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(news: &[ServerMessage], to: S) -> Result<S::Ok, S::Error> {
    let mut news = news.to_vec();
    panes(&mut news).filter(|pane| !pane.has_first_agent()).for_each(|pane| pane.agent = None);
    news.serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<ServerMessage>, D::Error> {
    let mut news = Vec::deserialize(from)?;
    for pane in panes(&mut news).filter(|pane| pane.agent.is_none()) {
        pane.agent = pane.profile.as_ref().map(|profile| profile.id.clone());
    }
    Ok(news)
}

fn panes(news: &mut [ServerMessage]) -> impl Iterator<Item = &mut Pane> {
    news.iter_mut().flat_map(|message| match message {
        ServerMessage::Hello { board, .. } => &mut board.panes[..],
        ServerMessage::Pane(pane) => std::slice::from_mut(&mut **pane),
        _ => &mut [],
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A pane as version 0.1.0 sends it.
    fn released(agent: &str) -> Value {
        let epoch = "1970-01-01T00:00:00.000Z";
        json!({
            "id": "%1", "uid": "u", "job": "j", "machine": "box", "target": "a:0.0", "session": "a",
            "windowIndex": "0", "windowName": "w", "paneIndex": "0", "command": "node", "path": "/",
            "active": true, "dead": false, "pid": 1, "title": "", "width": 80, "height": 24,
            "status": "idle", "reason": "", "since": epoch, "updatedAt": epoch, "agent": agent,
            "tags": [], "question": false, "acceptsText": true, "preview": [],
        })
    }

    #[test]
    fn a_new_agent_is_hidden_from_an_old_hub_and_known_to_a_new_one() {
        for (id, on_the_wire) in [("qwen", Value::Null), ("codex", "codex".into())] {
            let mut pane = released(id);
            pane["profile"] = json!({"id": id, "name": "Name", "abilities": {"stop": true}});
            let news = [ServerMessage::Pane(serde_json::from_value(pane).unwrap())];
            let sent = serialize(&news, serde_json::value::Serializer).unwrap();
            assert_eq!(sent[0]["pane"]["agent"], on_the_wire);
            assert_eq!(deserialize(sent).unwrap(), news);
        }
    }

    #[test]
    fn an_old_members_agent_has_its_name_and_abilities() {
        let mut news = deserialize(json!([{"pane": released("opencode")}])).unwrap();
        let pane = panes(&mut news).next().unwrap();
        assert_eq!(pane.agent_name(), Some("OpenCode"));
        assert!(pane.abilities().images && !pane.abilities().conversation);
    }
}
