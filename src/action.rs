//! The code that `send`, `answer` and `new` share: posting an action, and reporting the result.

use std::{
    fmt,
    io::{Write, read_to_string, stdin, stdout},
    process::ExitCode,
};

use anyhow::{Context, Result};
use model::{Code, Preconditions, Refusal};
use serde::{Serialize, de::DeserializeOwned};
use server::bodies::{Conditions, Done};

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
    pub json: bool,
    /// An action repeated with the same id is done only once
    #[arg(long, value_name = "ID")]
    pub request_id: Option<String>,
}

/// The server's refusal of an action. The command exits with a status that depends on the code.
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
    pub fn conditions(&self, preconditions: Preconditions) -> Conditions {
        Conditions { preconditions, request_id: self.request_id.clone() }
    }

    /// Prints the result if JSON was asked for, and gives a refusal its own exit status.
    pub fn report<T: Serialize>(&self, result: Result<Done<T>>) -> Result<T> {
        match result.map_err(anyhow::Error::downcast::<Refusal>) {
            Ok(answer) => self.print_json(&answer).map(|()| answer.data),
            Err(Ok(refusal)) => {
                // A closed pipe must not hide the refusal's exit status.
                _ = self.print_json(&Done { ok: false, data: &refusal });
                Err(Refused(refusal).into())
            }
            Err(Err(error)) => Err(error),
        }
    }

    fn print_json(&self, answer: &impl Serialize) -> Result<()> {
        if self.json {
            writeln!(stdout(), "{}", serde_json::to_string(answer)?)?;
        }
        Ok(())
    }
}

/// Posts an action to the running server's gate.
pub async fn post<T: DeserializeOwned>(
    control: &Control,
    path: &str,
    body: &impl Serialize,
) -> Result<Done<T>> {
    // If the answer was lost, the server may have acted all the same.
    control.post(path, body).await.map_err(|error| match error.is::<Refusal>() {
        true => error,
        false => Code::Unconfirmed.because(format!("{error:#}; it may have been done")).into(),
    })
}

/// The text of an argument. `-` stands for standard input, without its last line break.
pub fn text_or_stdin(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let text = read_to_string(stdin()).context("can't read the text from standard input")?;
    Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).to_owned())
}
