use std::{ffi::OsStr, io, path::Path, process::Stdio};

use model::{Code, Refusal};
use tokio::io::AsyncReadExt;

/// git calls a larger file binary, and so never holds it in memory to compare its lines.
const HUGE_FILE: [(&str, &str); 3] = [
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "core.bigFileThreshold"),
    ("GIT_CONFIG_VALUE_0", "4m"),
];

pub struct Printed {
    pub bytes: Vec<u8>,
    /// Whether git had more to say, and was stopped.
    pub cut: bool,
}

/// Runs git in `root`, and reads up to `limit` bytes of what it prints.
pub fn git(
    root: &Path,
    subcommand: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    limit: usize,
) -> impl Future<Output = Result<Printed, Refusal>> {
    let arguments: Vec<_> = arguments.into_iter().map(|word| word.as_ref().to_owned()).collect();
    let run = async move {
        let mut command = git::command(root, subcommand).await?;
        command.args(arguments).envs(HUGE_FILE).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut bytes = Vec::new();
        // Dropping stdout ends a git that goes on. Its warnings must be read meanwhile.
        let read = async { stdout.take(limit as u64).read_to_end(&mut bytes).await };
        let (length, ended) = tokio::try_join!(read, child.wait_with_output())?;
        // A diff exits with 1 when there is a difference.
        if length < limit && !matches!(ended.status.code(), Some(0 | 1)) {
            let error = String::from_utf8_lossy(&ended.stderr);
            return Err(io::Error::other(error.lines().next().unwrap_or_default()));
        }
        Ok(Printed { bytes, cut: length == limit })
    };
    async { run.await.map_err(|error| Code::Storage.because(format!("git failed: {error}"))) }
}
