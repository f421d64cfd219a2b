//! What a teammate's command line says about the teammate.

use detect::Evidence;

/// The flag for the secret with which a teammate proves that its lead started it.
const SECRET_FLAG: &str = "--lead-verify-key";

/// The team, name and colour that a teammate's command line gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Badge {
    pub team: String,
    pub name: String,
    pub color: String,
}

impl Badge {
    /// Reads the badge, and removes the secrets from `evidence` before any other code uses it.
    pub fn take(evidence: &mut Evidence) -> Option<Self> {
        let mut badge = None;
        for process in evidence.foreground.iter_mut().flat_map(|job| &mut job.processes) {
            badge = badge.or_else(|| Self::read(&process.argv));
            // A shell or `env` that starts the teammate also has environment variables on its
            // command line, so only the leading program names are kept.
            if process.argv.iter().any(|word| word.contains(SECRET_FLAG)) {
                let is_name = |word: &&String| !word.starts_with('-') && !word.contains('=');
                process.argv.truncate(process.argv.iter().take_while(is_name).count());
            }
        }
        badge
    }

    fn read(argv: &[String]) -> Option<Self> {
        argv.iter().find(|word| word.contains("--agent-name"))?;
        let value = |flag: &str| {
            let words = argv.iter().flat_map(|word| word.split([' ', '=']));
            let word = words.skip_while(|word| *word != flag).nth(1)?;
            Some(word.trim_matches(['\'', '"']).replace(char::is_control, " "))
        };
        let color = value("--agent-color").unwrap_or_default();
        Some(Self { team: value("--team-name")?, name: value("--agent-name")?, color })
    }
}

#[cfg(test)]
mod tests {
    use detect::{Foreground, Process};

    use super::*;

    #[test]
    fn only_the_programs_name_is_left_at_each_step_of_a_start() {
        let flags = "--agent-name builder --team-name shop --lead-verify-key secret";
        let script = format!("cd /shop && env KEY=secret claude {flags}");
        let direct = format!("node cli.js {flags}");
        let through_env = format!("env KEY=secret claude {flags}");
        for (argv, left) in [
            (vec!["sh", "-c", &script], "sh"),
            (through_env.split(' ').collect(), "env"),
            (direct.split(' ').collect(), "node cli.js"),
        ] {
            let argv = argv.into_iter().map(str::to_owned).collect();
            let job =
                Foreground { processes: vec![Process { pid: 1, argv }], ..Default::default() };
            let mut evidence = Evidence { foreground: Some(job), ..Default::default() };
            assert_eq!(Badge::take(&mut evidence).unwrap().name, "builder");
            assert_eq!(evidence.foreground.unwrap().processes[0].argv.join(" "), left);
        }
    }
}
