//! Reads what git prints one record at a time, so that a long answer takes no more memory.

use std::{fmt::Display, io, process::Stdio};

use model::{Code, Refusal};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStdout, Command},
    task::JoinHandle,
};

const ERROR_BYTES: u64 = 4096;

/// A running git, which is killed when this is dropped.
pub struct Output {
    child: Child,
    stdout: BufReader<ChildStdout>,
    stderr: JoinHandle<Vec<u8>>,
}

impl Output {
    pub fn of(git: &mut Command) -> Result<Self, Refusal> {
        let mut child =
            git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, mut stderr) = pipes.ok_or_else(|| failed(io::ErrorKind::BrokenPipe))?;
        // All of stderr must be read, or git could block on its warnings.
        let stderr = tokio::spawn(async move {
            let mut start = Vec::new();
            _ = (&mut stderr).take(ERROR_BYTES).read_to_end(&mut start).await;
            _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
            start
        });
        Ok(Self { child, stdout: BufReader::new(stdout), stderr })
    }

    /// The next record, without the byte that ends it. After `None` or an error, ask no more.
    pub async fn next(&mut self, end: u8) -> Result<Option<Vec<u8>>, Refusal> {
        let mut record = Vec::new();
        if self.stdout.read_until(end, &mut record).await.map_err(failed)? > 0 {
            record.pop_if(|last| *last == end);
            return Ok(Some(record));
        }
        self.finish().await.map(|()| None)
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

    async fn finish(&mut self) -> Result<(), Refusal> {
        // A diff exits with 1 when there is a difference.
        if matches!(self.child.wait().await.map_err(failed)?.code(), Some(0 | 1)) {
            return Ok(());
        }
        let stderr = (&mut self.stderr).await.unwrap_or_default();
        Err(failed(text(&stderr).lines().next().unwrap_or_default()))
    }
}

pub fn failed(error: impl Display) -> Refusal {
    Code::Storage.because(format!("git failed: {error}"))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
