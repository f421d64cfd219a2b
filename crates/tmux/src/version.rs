//! Which tmux is installed, and which is running.

use tokio::{process::Command, time::timeout};

use crate::{Error, TIMEOUT, Tmux, client::hung};

/// The first version with `-N`, without which a mere query could start a server.
const OLDEST: (u32, u32) = (3, 2);

/// The version of the `tmux` on `PATH`, such as `3.3a`. A version that is too old is an error.
pub async fn installed_version() -> Result<String, Error> {
    let asked = Command::new("tmux").arg("-V").kill_on_drop(true).output();
    let output = timeout(TIMEOUT, asked).await.map_err(|_| hung(TIMEOUT))??;
    match String::from_utf8_lossy(&output.stdout).trim().strip_prefix("tmux ") {
        Some(version) => supported(version),
        None => Err(Error::Failed(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

impl Tmux {
    /// The running server's version, which stays as it was when tmux is upgraded.
    pub async fn server_version(&self) -> Result<String, Error> {
        // The command is an argument, since the oldest servers can't read commands from stdin.
        let reply = self.call(&["display-message", "-p", "#{version}"], b"").await?;
        if reply.success { supported(reply.stdout.trim()) } else { Err(reply.error()) }
    }
}

fn supported(version: &str) -> Result<String, Error> {
    // Builds such as `master` and `openbsd-7.5` have no number of tmux's own, and pass.
    let numbers = version.trim_start_matches("next-").split_once('.').and_then(|(major, rest)| {
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
    });
    match numbers {
        Some(numbers) if numbers < OLDEST => Err(Error::TooOld(version.to_owned())),
        _ => Ok(version.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_by_number() {
        for version in ["1.8", "2.9a", "3.0a", "3.1c", "next-3.1"] {
            let error = supported(version).unwrap_err().to_string();
            assert!(error.contains(&format!("{}.{} or later", OLDEST.0, OLDEST.1)), "{error}");
        }
        for version in ["3.2", "3.2a", "3.3-rc", "3.10", "4.0", "next-3.7", "master", "openbsd-7.5"]
        {
            assert_eq!(supported(version).unwrap(), version);
        }
    }
}
