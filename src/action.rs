//! What `send`, `answer` and `new` share: posting an action, and reporting it to a script.

use std::{
    fmt,
    io::{Write, read_to_string, stdin, stdout},
    process::ExitCode,
};

use anyhow::{Context, Result};
use model::{Code, Refusal};
use reqwest::Method;
use serde_json::{Value, json};

use crate::control::Control;

pub const EXIT_STATUSES: &str = "Exit status:
  0  It was seen to happen
  1  Any other error, such as no server running
  2  The arguments are wrong
  3  It was refused, and nothing has changed
  4  There is no such pane or machine
  5  It may or may not have happened; look at the pane before you try again";

#[derive(clap::Args)]
pub struct Options {
    /// Print the result as JSON, as the API gives it
    #[arg(long)]
    json: bool,
    /// An action repeated with the same id is done only once
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,
}

/// A refusal of an action, which has an exit status of its own.
#[derive(Debug)]
pub struct Refused(Refusal);

impl Refused {
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self.0.code {
            Code::NotFound => 4,
            Code::Unconfirmed => 5,
            _ => 3,
        })
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Refused {}

impl Options {
    /// Posts an action to the running server's gate.
    pub async fn post(&self, control: &Control, path: &str, mut body: Value) -> Result<Value> {
        body["requestId"] = json!(self.request_id);
        let result = Control::send(control.request(Method::POST, path).json(&body)).await;
        // If the answer was lost, the server may have acted all the same.
        result.map_err(|error| match error.is::<Refusal>() {
            true => error,
            false => Code::Unconfirmed.because(format!("{error:#}; it may have been done")).into(),
        })
    }

    /// Prints the result, which is just the new pane's id unless JSON was asked for.
    pub fn report(&self, result: Result<Value>) -> Result<()> {
        match result.map_err(anyhow::Error::downcast::<Refusal>) {
            Ok(answer) if self.json => Ok(writeln!(stdout(), "{answer}")?),
            Ok(answer) => match answer["paneId"].as_str() {
                Some(id) => Ok(writeln!(stdout(), "{id}")?),
                None => Ok(()),
            },
            Err(Ok(refusal)) => {
                if self.json {
                    let answer = json!({"ok": false, "code": refusal.code, "error": refusal.error});
                    // A closed pipe must not hide the refusal's exit status.
                    _ = writeln!(stdout(), "{answer}");
                }
                Err(Refused(refusal).into())
            }
            Err(Err(error)) => Err(error),
        }
    }
}

/// The text of an argument. `-` stands for standard input, without its last line break.
pub fn text_or_stdin(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let text = read_to_string(stdin()).context("can't read the text from standard input")?;
    Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).to_owned())
}
