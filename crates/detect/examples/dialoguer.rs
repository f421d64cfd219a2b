//! Asks one question with dialoguer, and prints the answer, for `checks/prompts.py`.
//!
//! usage: dialoguer plain|colorful KIND

use dialoguer::{
    Confirm, Input, MultiSelect, Select,
    theme::{ColorfulTheme, SimpleTheme, Theme},
};

const REGIONS: [&str; 3] = ["us-east", "eu-west", "ap-south"];

fn main() -> dialoguer::Result<()> {
    let argument = |at| std::env::args().nth(at).unwrap_or_default();
    let colorful = ColorfulTheme::default();
    let theme: &dyn Theme = if argument(1) == "colorful" { &colorful } else { &SimpleTheme };
    let answer = match argument(2).as_str() {
        "select" => {
            let select = Select::with_theme(theme).with_prompt("Which region?").items(REGIONS);
            REGIONS[select.default(0).interact()?].to_owned()
        }
        "multi" => {
            let select = MultiSelect::with_theme(theme).with_prompt("Which region?").items(REGIONS);
            select.interact()?.into_iter().map(|at| REGIONS[at]).collect::<Vec<_>>().join(",")
        }
        "confirm" => Confirm::with_theme(theme)
            .with_prompt("Deploy now?")
            .default(true)
            .interact()?
            .to_string(),
        _ => Input::with_theme(theme).with_prompt("Project name").interact_text()?,
    };
    println!("GOT {answer}");
    Ok(())
}
