//! Runs helper programs such as `lsof`, which can hang on a network disk that is gone.

use std::{process::Stdio, time::Duration};

use tokio::{process::Command, runtime::Handle, time::timeout};

const TIMEOUT: Duration = Duration::from_secs(3);

/// What the program prints. Empty if the program can't be run, or is killed for taking too long.
///
/// Blocks the thread, so call this function inside `spawn_blocking`.
pub fn output(program: &str, arguments: &[&str]) -> String {
    let run = async {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
        timeout(TIMEOUT, command.output()).await.ok()?.ok()
    };
    let stdout = Handle::current().block_on(run).map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&stdout).into_owned()
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_program_that_hangs_is_given_up_on() {
        let run =
            |script| tokio::task::spawn_blocking(move || super::output("sh", &["-c", script]));
        assert_eq!(run("echo done").await.unwrap(), "done\n");
        assert_eq!(run("echo started; exec sleep 30").await.unwrap(), "");
    }
}
