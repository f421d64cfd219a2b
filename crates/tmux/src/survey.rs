//! Lists panes and captures any number of them, with one tmux client.

use model::Line;

use crate::{Error, Listed, PaneState, Place, Tmux, ansi, client::nonce};

/// A pane to capture.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub number: u32,
    /// Also capture this many rows of history and the screen, with wrapped lines joined.
    pub history: Option<usize>,
}

/// A pane's state and screen at one moment.
#[derive(Clone, Debug)]
pub struct Capture {
    pub state: PaneState,
    /// The visible rows, without trailing spaces.
    pub rows: Vec<Line>,
    /// What [`Wanted::history`] asked for.
    pub joined: Option<Vec<Line>>,
}

/// What one client found. A wanted pane that has gone is left out.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub listed: Vec<Listed>,
    pub captures: Vec<Capture>,
}

// The output is a series of `TEXT nonce TAG nonce FIELD nonce … nonce LF`, where TEXT is what
// was captured. Any fixed delimiter could be imitated by a pane's text, title or path.
const LISTED: &str = "L";
const JOINED: &str = "J";
const SCREEN: &str = "S";

impl Tmux {
    /// Captures the `wanted` panes, and with `list` also lists every pane.
    pub async fn survey(&self, list: bool, wanted: &[Wanted]) -> Result<Survey, Error> {
        let nonce = nonce()?;
        Ok(read(&self.script(&script(&nonce, list, wanted)).await?, &nonce))
    }
}

pub(crate) fn script(nonce: &str, list: bool, wanted: &[Wanted]) -> String {
    let format = |tag: &str, variables: &[&str]| {
        let fields: String = variables.iter().map(|name| format!("#{{{name}}}{nonce}")).collect();
        format!("'{nonce}{tag}{nonce}{fields}'")
    };
    let mut script = String::new();
    if list {
        let variables = [PaneState::VARIABLES, Place::VARIABLES].concat();
        script += &format!("list-panes -a -F {}\n", format(LISTED, &variables));
    }
    let (joined, screen) = (format(JOINED, &[]), format(SCREEN, PaneState::VARIABLES));
    for Wanted { number, history } in wanted {
        // A capture comes first on each line: it fails for a missing pane, and takes the rest of
        // its line with it, whereas display-message would succeed.
        let capture = format!("capture-pane -p -e -t %{number}");
        if let Some(rows) = history {
            script += &format!("{capture} -J -S -{rows} ; display-message -p {joined} ; ");
        }
        script += &format!("{capture} ; display-message -p -t %{number} {screen}\n");
    }
    script
}

pub(crate) fn read(output: &str, nonce: &str) -> Survey {
    let mut survey = Survey::default();
    let mut parts = output.split(nonce);
    let mut joined = None;
    let mut text = parts.next().unwrap_or_default();
    while let Some(tag) = parts.next() {
        let mut take =
            |variables: &[&str]| parts.by_ref().take(variables.len()).collect::<Vec<_>>();
        match tag {
            LISTED => {
                let state = PaneState::read(&take(PaneState::VARIABLES));
                let place = Place::read(&take(Place::VARIABLES));
                survey
                    .listed
                    .extend(state.zip(place).map(|(state, place)| Listed { state, place }));
            }
            JOINED => joined = Some(lines(text)),
            SCREEN => {
                let (state, joined) = (PaneState::read(&take(PaneState::VARIABLES)), joined.take());
                survey.captures.extend(state.map(|state| Capture {
                    state,
                    rows: lines(text),
                    joined,
                }));
            }
            _ => break,
        }
        text = parts.next().and_then(|rest| rest.strip_prefix('\n')).unwrap_or_default();
    }
    survey
}

fn lines(capture: &str) -> Vec<Line> {
    let mut lines = ansi::parse(capture);
    lines.iter_mut().for_each(Line::trim_end);
    lines
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn output_cut_off_or_garbled_invents_no_pane(output in "(N|L|S|J|\n|1|继){0,200}") {
            let survey = read(&output, "N");
            prop_assert!(survey.listed.is_empty() && survey.captures.is_empty());
        }
    }
}
