//! Claude Code's own files about its teams: `teams/NAME/config.json` and `tasks/NAME/N.json`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};

/// One team. Claude Code does not promise to keep this format, so any field may be missing.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Roster {
    pub name: String,
    pub lead_process: Lead,
    pub members: Vec<Member>,
    /// How many of the team's tasks are done, and how many tasks there are.
    #[serde(skip)]
    pub tasks: Option<(u16, u16)>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Lead {
    pub pid: u32,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub color: Option<String>,
    /// A tmux pane id, or the word `leader` or `in-process`.
    pub tmux_pane_id: String,
}

#[derive(Deserialize)]
struct Task {
    status: String,
}

/// The teams that have a teammate and are led by one of `leads`, sorted by name.
pub async fn read(leads: Vec<(PathBuf, u32)>) -> Vec<Roster> {
    let mut by_folder = BTreeMap::<PathBuf, Vec<u32>>::new();
    leads.into_iter().for_each(|(folder, pid)| by_folder.entry(folder).or_default().push(pid));
    let mut rosters = Vec::new();
    for (folder, pids) in by_folder {
        let found = disk::look_at(&folder, move |folder| led_by(&pids, folder)).await;
        rosters.extend(found.unwrap_or_default());
    }
    rosters.sort_by(|first, second| first.name.cmp(&second.name));
    rosters
}

fn led_by(pids: &[u32], folder: &Path) -> Vec<Roster> {
    let read_roster = |team: fs::DirEntry| {
        let roster: Roster = json(&team.path().join("config.json"))?;
        (roster.members.len() > 1 && pids.contains(&roster.lead_process.pid)).then(|| Roster {
            tasks: tasks(&folder.join("tasks").join(team.file_name())),
            ..roster
        })
    };
    entries(&folder.join("teams")).filter_map(read_roster).collect()
}

fn tasks(folder: &Path) -> Option<(u16, u16)> {
    let files = entries(folder).map(|entry| entry.path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let tasks =
        files.filter_map(|path| json::<Task>(&path)).filter(|task| task.status != "deleted");
    let counts = tasks.take(u16::MAX.into()).map(|task| (u16::from(task.status == "completed"), 1));
    counts.reduce(|(done, all), (also_done, count)| (done + also_done, all + count))
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
