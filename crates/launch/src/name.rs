use std::{fmt, path::Path};

use sha1::{Digest, Sha1};

/// `<launcher>_<folder>_<hash>`, as in `cx_ghostty_03a5805c`.
pub struct SessionName {
    launcher: String,
    folder: String,
    hash: String,
}

impl SessionName {
    /// `folder` is a [`crate::physical`] path.
    pub fn new(launcher: &str, folder: &Path) -> Self {
        let last = folder.file_name().unwrap_or(folder.as_os_str());
        Self {
            launcher: launcher.to_owned(),
            folder: last.to_string_lossy().replace(|c| !fits(c), "_"),
            hash: hex::encode(&Sha1::digest(folder.as_os_str().as_encoded_bytes())[..4]),
        }
    }

    /// Whether `session` is this name. Shell scripts that make such names treat letters outside
    /// ASCII differently in each locale, so the folder part is compared without those letters.
    pub fn matches(&self, session: &str) -> bool {
        let plain = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let middle = session.strip_prefix(&format!("{}_", self.launcher));
        let middle = middle.and_then(|rest| rest.strip_suffix(&format!("_{}", self.hash)));
        middle.is_some_and(|middle| plain(middle) == plain(&self.folder))
    }
}

impl fmt::Display for SessionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}", self.launcher, self.folder, self.hash)
    }
}

pub(crate) fn fits(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_launcher_the_folder_and_the_hash_of_its_path() {
        let name = SessionName::new("cx", Path::new("/Users/not/projects/devs/opensource/ghostty"));
        assert_eq!(name.to_string(), "cx_ghostty_03a5805c");
        assert!(name.matches("cx_ghostty_03a5805c"));
        for other in ["cc_ghostty_03a5805c", "cx_ghostty_03a5805c_2", "cx_b_ghostty_03a5805c"] {
            assert!(!name.matches(other), "{other}");
        }
    }

    #[test]
    fn a_session_that_kept_its_accents_is_found() {
        let name = SessionName::new("cc", Path::new("/café"));
        assert_eq!(name.to_string(), format!("cc_caf__{}", name.hash));
        assert!(name.matches(&format!("cc_café_{}", name.hash)));
    }
}
