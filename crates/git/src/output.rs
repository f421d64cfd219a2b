//! Reads what git prints one record at a time, so that a long answer takes no more memory, and
//! turns git's failure into a refusal.

use std::{fmt::Display, fs::File, io, process::ExitStatus, time::Instant};

use model::{Code, Refusal};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{ChildStderr, ChildStdout},
    task::JoinHandle,
};

/// How much of the end of stderr is kept. git gives its reason last, after any warnings.
const ERROR_BYTES: usize = 4096;

/// What a caller expects of a command, which decides what counts as a failure.
#[derive(Clone, Copy)]
pub enum Expected {
    /// Exit status 1 is an answer too: a diff has found a difference, or a search has found
    /// nothing. Any other failure means that the repository can't be read.
    Answer,
    /// Every failure means that git has refused the request.
    Success,
}

/// A running git. The run is written to the debug log when this value is dropped.
pub struct Output {
    child: Box<dyn ChildWrapper>,
    stdout: BufReader<ChildStdout>,
    stderr: JoinHandle<Vec<u8>>,
    subcommand: String,
    expected: Expected,
    started: Instant,
    status: Option<ExitStatus>,
}

impl Output {
    pub fn spawn(
        mut git: CommandWrap,
        subcommand: String,
        expected: Expected,
    ) -> Result<Self, Refusal> {
        let started = Instant::now();
        let log = |error: &io::Error| tracing::debug!(%error, "git {subcommand} did not start");
        let mut child = git.spawn().inspect_err(log).map_err(failed)?;
        let pipes = child.stdout().take().zip(child.stderr().take());
        let (stdout, stderr) = pipes.ok_or_else(|| failed(io::ErrorKind::BrokenPipe))?;
        let (stdout, stderr) = (BufReader::new(stdout), tokio::spawn(read_end(stderr)));
        Ok(Self { child, stdout, stderr, subcommand, expected, started, status: None })
    }

    /// The next record, without the byte that ends it. Don't call again after `None` or an error.
    pub async fn next(&mut self, end: u8) -> Result<Option<Vec<u8>>, Refusal> {
        let mut record = Vec::new();
        if self.stdout.read_until(end, &mut record).await.map_err(failed)? > 0 {
            record.pop_if(|last| *last == end);
            return Ok(Some(record));
        }
        self.finish().await.map(|()| None)
    }

    /// Whether git prints anything further.
    pub async fn has_more(&mut self) -> Result<bool, Refusal> {
        Ok(!self.stdout.fill_buf().await.map_err(failed)?.is_empty())
    }

    /// Copies up to `limit` bytes of the output.
    pub async fn bytes(mut self, limit: u64) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        (&mut self.stdout).take(limit).read_to_end(&mut bytes).await.map_err(failed)?;
        if (bytes.len() as u64) < limit {
            self.finish().await?;
        }
        Ok(bytes)
    }

    /// The next `count` bytes of the output.
    pub async fn exactly(&mut self, count: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = vec![0; count];
        self.stdout.read_exact(&mut bytes).await.map_err(failed)?;
        Ok(bytes)
    }

    /// Copies all of the output into a temporary file.
    pub async fn into_file(mut self) -> Result<File, Refusal> {
        let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(failed)?);
        tokio::io::copy_buf(&mut self.stdout, &mut file).await.map_err(failed)?;
        self.finish().await?;
        Ok(file.into_std().await)
    }

    async fn finish(&mut self) -> Result<(), Refusal> {
        let status = self.child.wait().await.map_err(failed)?;
        self.status = Some(status);
        if let (Some(0), _) | (Some(1), Expected::Answer) = (status.code(), self.expected) {
            return Ok(());
        }
        let stderr = text(&(&mut self.stderr).await.unwrap_or_default());
        let fatal = stderr.lines().find_map(|line| line.strip_prefix("fatal: "));
        let reason = fatal.unwrap_or(stderr.trim());
        Err(match self.expected {
            Expected::Answer => failed(reason),
            Expected::Success => Code::BadRequest.because(format!("git refused: {reason}")),
        })
    }
}

impl Drop for Output {
    /// The arguments and stderr are left out, since they can hold a remote's password.
    fn drop(&mut self) {
        let (subcommand, took) = (&self.subcommand, self.started.elapsed());
        match self.status {
            Some(status) => tracing::debug!(?took, "git {subcommand} ended with {status}"),
            None => tracing::debug!(?took, "git {subcommand} was not read to its end"),
        }
    }
}

/// Reads all of stderr, or git could block on its warnings, and returns only the end.
async fn read_end(mut stderr: ChildStderr) -> Vec<u8> {
    let mut end = Vec::new();
    while let Ok(1..) = stderr.read_buf(&mut end).await {
        end.drain(..end.len().saturating_sub(ERROR_BYTES));
    }
    end
}

pub fn failed(error: impl Display) -> Refusal {
    Code::Storage.because(format!("git failed: {error}"))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
