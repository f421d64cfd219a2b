//! Sums up a run of tool calls in one line.

use serde::{Deserialize, Serialize};

use crate::{counted, distinct};

/// What one call did.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Step {
    pub verb: Verb,
    /// A hash of each thing that the verb counts, so that a file which is read twice counts once.
    pub subjects: Vec<u32>,
    /// The lines that an edit added and removed.
    pub added: u32,
    pub removed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Verb {
    Read,
    Searched,
    Edited,
    Ran,
    Called,
    /// The call has no result yet.
    Running,
}

/// Such as `Read 4 files, edited 3, ran 5 commands`.
pub fn summary(steps: &[&Step]) -> String {
    let count = |verb| {
        let of_verb = steps.iter().filter(|step| step.verb == verb);
        distinct(of_verb.flat_map(|step| &step.subjects)).len()
    };
    let mut line = String::new();
    for verb in [Verb::Read, Verb::Edited, Verb::Searched, Verb::Ran, Verb::Called, Verb::Running] {
        let clause = match (verb, count(verb)) {
            (_, 0) => continue,
            (Verb::Read, files) => format!("read {}", counted(files, "file")),
            (Verb::Edited, files) if line.is_empty() => {
                format!("edited {}", counted(files, "file"))
            }
            (Verb::Edited, files) => format!("edited {files}"),
            (Verb::Searched, 1) => "searched once".into(),
            (Verb::Searched, times) => format!("searched {times} times"),
            (Verb::Ran, commands) => format!("ran {}", counted(commands, "command")),
            (Verb::Called, calls) => format!("made {}", counted(calls, "tool call")),
            (Verb::Running, calls) => format!("{} running", counted(calls, "call")),
        };
        line += if line.is_empty() { "" } else { ", " };
        line += &clause;
    }
    line.get_mut(..1).map(str::make_ascii_uppercase);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(steps: &[(Verb, u32)]) -> String {
        let step = |&(verb, subject)| Step { verb, subjects: vec![subject], added: 0, removed: 0 };
        let steps: Vec<Step> = steps.iter().map(step).collect();
        summary(&steps.iter().collect::<Vec<_>>())
    }

    #[test]
    fn a_file_counts_once_and_the_noun_is_not_repeated() {
        use Verb::*;
        let run = [(Ran, 7), (Read, 1), (Read, 2), (Read, 1), (Edited, 1), (Edited, 1), (Ran, 8)];
        assert_eq!(of(&run), "Read 2 files, edited 1, ran 2 commands");
        assert_eq!(of(&[(Edited, 1), (Running, 2)]), "Edited 1 file, 1 call running");
    }
}
