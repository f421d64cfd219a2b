//! `agent-monitor answer`

use anyhow::Result;
use model::{Answer, ChoiceRole, Code, PaneId, Preconditions, Prompt, Refusal};
use server::bodies::{Nothing, OnPane};

use crate::{action, control::Control, panes::pane_id, settings::Settings};

#[derive(clap::Args)]
#[command(after_help = action::EXIT_STATUSES)]
pub struct Arguments {
    /// A pane's id, such as %4
    #[arg(value_parser = pane_id)]
    pane: PaneId,
    /// allow (once), deny, or an option's position counted from 1. Several, if the prompt takes
    /// several
    #[arg(value_name = "CHOICE", value_parser = Choice::parse, required_unless_present = "text")]
    choices: Vec<Choice>,
    /// The text for a prompt or an option that takes some, or - to read it from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Only if this prompt is still open, as `tree --json` gave it [default: the one that is open
    /// now]
    #[arg(long, value_name = "ID")]
    prompt: Option<String>,
    #[command(flatten)]
    options: action::Options,
}

#[derive(Clone, Copy)]
enum Choice {
    Index(usize),
    Role(ChoiceRole),
}

impl Choice {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let index = || text.parse::<usize>().ok()?.checked_sub(1).map(Self::Index);
        match text {
            "allow" => Ok(Self::Role(ChoiceRole::Allow)),
            "deny" => Ok(Self::Role(ChoiceRole::Deny)),
            _ => index().ok_or("give allow, deny, or a number from 1"),
        }
    }

    /// The index of the chosen option in `prompt`. A choice that fits several options is refused.
    fn index_in(self, prompt: &Prompt) -> Result<usize, Refusal> {
        let fits = |index: &usize| match self {
            Self::Index(wanted) => *index == wanted,
            Self::Role(role) => prompt.options[*index].role == role,
        };
        if let [only] = (0..prompt.options.len()).filter(fits).collect::<Vec<_>>()[..] {
            return Ok(only);
        }
        let options =
            prompt.options.iter().zip(1..).map(|(option, at)| format!("{at}. {}", option.label));
        Err(Code::BadRequest.because(match options.collect::<Vec<_>>().join("; ").as_str() {
            "" => "this prompt has no options; answer it with --text".to_owned(),
            options => format!("that does not name exactly one of the options: {options}"),
        }))
    }
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let Arguments { pane, choices, text, prompt: wanted, options } = arguments;
    let text = text.map(action::text_or_stdin).transpose()?;
    let control = Control::require(&settings.folders.state)?;
    let answer = async {
        let pane = control.pane(&pane, &[]).await?;
        let prompt = pane.prompt.as_ref().filter(|open| wanted.iter().all(|id| *id == open.id));
        let prompt = prompt.ok_or_else(|| match wanted {
            Some(_) => Code::Stale.because("that prompt is no longer open"),
            None => Code::Stale.because(format!("{} has no prompt open", pane.id)),
        })?;
        let choices: Result<Vec<_>, _> =
            choices.iter().map(|choice| choice.index_in(prompt)).collect();
        let what = Answer { choices: choices?, text };
        let conditions = options.conditions(Preconditions::of(&pane));
        let body = OnPane { pane_id: pane.id, what, conditions };
        action::post::<Nothing>(&control, "/api/answer", &body).await
    };
    options.report(answer.await).map(drop)
}
