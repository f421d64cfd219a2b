//! What a teammate's command line says about it.

use detect::Evidence;

/// A teammate's proof that its lead started it.
const SECRET_FLAG: &str = "--lead-verify-key";

/// Who a pane's program says that it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Badge {
    pub team: String,
    pub name: String,
    pub color: String,
}

impl Badge {
    /// Reads the badge, and takes the secrets out of `evidence` before anything is made of it.
    pub fn take(evidence: &mut Evidence) -> Option<Self> {
        let mut badge = None;
        for process in evidence.foreground.iter_mut().flat_map(|job| &mut job.processes) {
            if !process.argv.iter().any(|word| word.contains("--agent-name")) {
                continue;
            }
            badge = badge.or_else(|| Self::read(&process.argv));
            // A shell that starts it has the whole command, with its environment, after `-c`.
            if let Some(at) = process.argv.iter().position(|word| word.contains(SECRET_FLAG)) {
                let script = process.argv[..at].iter().position(|word| word == "-c");
                process.argv.truncate(script.unwrap_or(at));
            }
        }
        badge
    }

    fn read(argv: &[String]) -> Option<Self> {
        let value = |flag: &str| {
            let words = argv.iter().flat_map(|word| word.split([' ', '=']));
            let word = words.skip_while(|word| *word != flag).nth(1)?;
            Some(word.trim_matches(['\'', '"']).replace(char::is_control, " "))
        };
        let color = value("--agent-color").unwrap_or_default();
        Some(Self { team: value("--team-name")?, name: value("--agent-name")?, color })
    }
}
