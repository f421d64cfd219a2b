//! Lists panes and captures any number of them, with one tmux client.

use std::borrow::Cow;

use model::Line;

use crate::{
    Error, Listed, PaneState, Place, Tmux, ansi,
    client::{nonce, print},
};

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
    /// For each row, the position among the trailing spaces at which the program has drawn its own
    /// cursor.
    pub carets: Vec<Option<usize>>,
    /// What [`Wanted::history`] asked for.
    pub joined: Option<Vec<Line>>,
}

/// What one client found. A wanted pane that has gone is left out.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub listed: Vec<Listed>,
    pub captures: Vec<Capture>,
}

// The output is a series of `TEXT nonce TAG nonce $ nonce FIELD nonce … nonce LF`, where TEXT is
// what was captured. Any fixed delimiter could be imitated by a pane's text, title or path. The `$`
// shows whether this tmux escapes dollar signs in the fields.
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
        format!("'{nonce}{tag}{nonce}${nonce}{fields}'")
    };
    let mut script = String::new();
    if list {
        let variables = [PaneState::VARIABLES, Place::VARIABLES].concat();
        script += &format!("list-panes -a -F {}\n", format(LISTED, &variables));
    }
    let (joined, screen) = (format(JOINED, &[]), format(SCREEN, PaneState::VARIABLES));
    for Wanted { number, history } in wanted {
        // The capture comes before the fields: it fails for a missing pane, and takes the rest of
        // its line with it, whereas display-message would succeed.
        let capture = format!("{} ; capture-pane -p -e -t %{number}", print(&start(nonce)));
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
        let escapes_dollars = parts.next() == Some(r"\$");
        let mut take = |variables: &[&str]| -> Vec<Cow<str>> {
            let fields = parts.by_ref().take(variables.len());
            fields
                .map(|field| if escapes_dollars { unescape_dollars(field) } else { field.into() })
                .collect()
        };
        match tag {
            LISTED => {
                let state = PaneState::read(&take(PaneState::VARIABLES));
                let place = Place::read(&take(Place::VARIABLES));
                survey
                    .listed
                    .extend(state.zip(place).map(|(state, place)| Listed { state, place }));
            }
            JOINED => joined = Some(lines(text, nonce)),
            SCREEN => {
                let (state, joined) = (PaneState::read(&take(PaneState::VARIABLES)), joined.take());
                survey
                    .captures
                    .extend(state.map(|state| capture(state, lines(text, nonce), joined)));
            }
            _ => break,
        }
        text = parts.next().and_then(|rest| rest.strip_prefix('\n')).unwrap_or_default();
    }
    survey
}

/// tmux 3.4 puts a backslash before a `$` that looks like the start of a variable. That includes a
/// `$` at the end of a field, since the nonce after the field starts with a letter.
fn unescape_dollars(field: &str) -> Cow<'_, str> {
    let mut parts = field.split(r"\$");
    let mut plain = Cow::from(parts.next().unwrap_or_default());
    let mut parts = parts.peekable();
    while let Some(rest) = parts.next() {
        let is_variable = rest.starts_with(|c: char| c.is_ascii_alphabetic() || "_{".contains(c));
        let is_last = rest.is_empty() && parts.peek().is_none();
        plain.to_mut().extend([if is_variable || is_last { "$" } else { r"\$" }, rest]);
    }
    plain
}

/// The line before each capture. Anything above that line is what the user's hooks have printed.
fn start(nonce: &str) -> String {
    nonce.to_uppercase()
}

/// Rows beyond the pane's height are what an `after-capture-pane` hook has printed.
fn capture(state: PaneState, mut rows: Vec<Line>, mut joined: Option<Vec<Line>>) -> Capture {
    let extra = rows.len().saturating_sub(state.height.into());
    let carets = rows.iter().take(state.height.into()).map(Line::trailing_caret).collect();
    for lines in std::iter::once(&mut rows).chain(&mut joined) {
        lines.truncate(lines.len().saturating_sub(extra));
        lines.iter_mut().for_each(Line::trim_end);
    }
    Capture { state, rows, carets, joined }
}

fn lines(text: &str, nonce: &str) -> Vec<Line> {
    let capture = text.rsplit(&(start(nonce) + "\n")).next().unwrap_or_default();
    ansi::parse(capture)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_the_backslashes_that_tmux_added_are_removed() {
        for (printed, real) in [
            (r"/a\$b/\${c}/\$_", "/a$b/${c}/$_"),
            (r"/a\\$b", r"/a\$b"),
            (r"/a\$1/$2", r"/a\$1/$2"),
            (r"/a\$", "/a$"),
        ] {
            assert_eq!(unescape_dollars(printed), real);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn output_cut_off_or_garbled_invents_no_pane(output in "(N|L|S|J|\n|1|继){0,200}") {
            let survey = read(&output, "N");
            prop_assert!(survey.listed.is_empty() && survey.captures.is_empty());
        }
    }
}
