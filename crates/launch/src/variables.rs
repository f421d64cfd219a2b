//! The variables that decide where an agent sends its conversation, and what it can reach.
//!
//! A variable whose value is plainly no secret is remembered, and set again on a restore. For any
//! other variable only a hash is kept, which tells whether a new shell has the same value.

use std::{collections::BTreeMap, ffi::OsStr, sync::LazyLock};

use detect::Profile;
use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::{agent::is_plain, user_shell::Environment};

/// The variables that count for every agent, since most agents can use any provider. A variable
/// that starts with the agent's own id counts too.
const DECIDING: &str = "HOME XDG_CONFIG_HOME XDG_DATA_HOME \
    *_PROXY *_BASE_URL *_API_BASE *_API_URL *_API_HOST *_ENDPOINT *_API_KEY *_AUTH_TOKEN \
    ANTHROPIC_* OPENAI_* OPENROUTER_* OLLAMA_* LITELLM_* AZURE_* AWS_* \
    GOOGLE_* GCLOUD_* CLOUDSDK_* CLOUD_ML_* VERTEX* GH_HOST GH_TOKEN GITHUB_TOKEN \
    NODE_OPTIONS NODE_EXTRA_CA_CERTS NODE_TLS_* SSL_CERT_* REQUESTS_CA_BUNDLE \
    LD_PRELOAD DYLD_INSERT_LIBRARIES PROXYCHAINS_* TORSOCKS_* \
    DISABLE_* DO_NOT_TRACK OTEL_* *SANDBOX SEATBELT_PROFILE";

/// The variables that hold a path or a name.
const NAMING: &str = "*HOME *_DIR *_FILE *_PATH *_ROOT *_CERTS *_BUNDLE *_CONFIG *_MODEL *_REGION \
    *_LOCATION *_PROFILE *_PROJECT *_PROJECT_ID *_TYPE *_DB NO_PROXY";

/// The variables that hold a secret, whatever their value looks like.
const SECRET: &str = "*KEY* *TOKEN* *SECRET* *PASS* *CREDENTIAL* *HEADER*";

/// The harmless parts of an address's path. Any other part may be a key.
const USUAL_SEGMENTS: [&str; 8] =
    ["", "api", "v1", "v2", "v1beta", "anthropic", "openai", "bedrock"];

static PATTERNS: LazyLock<[GlobSet; 3]> = LazyLock::new(|| {
    [DECIDING, NAMING, SECRET].map(|list| {
        let glob = |word| GlobBuilder::new(word).case_insensitive(true).build();
        let globs: Result<Vec<_>, _> = list.split_whitespace().map(glob).collect();
        globs.and_then(GlobSet::new).expect("the patterns are valid")
    })
});

/// What is kept of one agent's environment.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Variables {
    /// The variables that are no secret, each as `NAME=value`.
    #[serde(rename = "variables")]
    plain: Vec<String>,
    /// A salted hash of each value, by name.
    #[serde(default)]
    hashed: BTreeMap<String, String>,
}

impl Variables {
    pub fn of(profile: &Profile, environment: &Environment, salt: &str) -> Self {
        let mut kept = Self::default();
        for (name, value) in deciding(profile, environment) {
            match value
                .to_str()
                .filter(|value| is_listed(profile, name) || is_no_secret(name, value))
            {
                Some(value) => kept.plain.push(format!("{name}={value}")),
                None => {
                    let hash = Sha256::new().chain_update(salt).chain_update(name);
                    let hash = hash.chain_update(value.as_encoded_bytes()).finalize();
                    kept.hashed.insert(name.to_owned(), hex::encode(&hash[..8]));
                }
            }
        }
        kept
    }

    /// Whether the agent's environment could be read. Every environment that was read has `HOME`.
    pub fn is_known(&self) -> bool {
        self.names().any(|name| name == "HOME")
    }

    pub fn has_secrets(&self) -> bool {
        !self.hashed.is_empty()
    }

    /// The `NAME=value` words that the agent had and that `now`, a new shell's variables, lacks.
    pub fn to_set(&self, now: &Self) -> Vec<String> {
        self.plain.iter().filter(|entry| !now.plain.contains(entry)).cloned().collect()
    }

    /// The names that `now` has, and that the agent did not have.
    pub fn to_unset<'a>(&self, now: &'a Self) -> Vec<&'a str> {
        now.names().filter(|name| self.names().all(|own| own != *name)).collect()
    }

    /// The names of the secrets that `now` lacks, or has another value for.
    pub fn lost<'a>(&'a self, now: &Self) -> Vec<&'a str> {
        let differing =
            self.hashed.iter().filter(|(name, hash)| now.hashed.get(*name) != Some(hash));
        differing.map(|(name, _)| name.as_str()).collect()
    }

    /// The name of every variable that differs between `self` and `now`.
    pub fn differences<'a>(&'a self, now: &'a Self) -> Vec<&'a str> {
        let changed = self.plain.iter().filter(|entry| !now.plain.contains(entry));
        changed
            .map(|entry| name_of(entry))
            .chain(self.lost(now))
            .chain(self.to_unset(now))
            .collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.plain.iter().map(|entry| name_of(entry)).chain(self.hashed.keys().map(String::as_str))
    }
}

fn name_of(entry: &str) -> &str {
    entry.split('=').next().unwrap_or_default()
}

fn deciding<'a>(
    profile: &'a Profile,
    environment: &'a Environment,
) -> impl Iterator<Item = (&'a str, &'a OsStr)> {
    let own = format!("{}_", profile.id.to_uppercase());
    // We set these variables whenever we start the agent, so they are not remembered.
    let is_ours = |name: &str, value: &OsStr| {
        let mut asking = profile.start.iter().flat_map(|start| &start.asking_variables);
        asking.any(|entry| *entry == format!("{name}={}", value.display()))
    };
    let named = environment.iter().filter_map(|(name, value)| Some((name.to_str()?, &**value)));
    named.filter(move |(name, value)| {
        let decides =
            name.starts_with(&own) || PATTERNS[0].is_match(name) || is_listed(profile, name);
        decides && !is_ours(name, value)
    })
}

/// Whether the agent's profile lists the variable as one to store.
fn is_listed(profile: &Profile, name: &str) -> bool {
    let folder = profile.folder.iter().flat_map(|folder| folder.variables());
    folder
        .chain(profile.start.iter().flat_map(|start| &start.variables))
        .any(|listed| listed == name)
}

fn is_no_secret(name: &str, value: &str) -> bool {
    let [_, naming, secret] = &*PATTERNS;
    let is_plain_address = |url: Url| {
        let mut segments = url.path_segments().into_iter().flatten();
        url.has_host()
            && (url.username(), url.password(), url.query(), url.fragment())
                == ("", None, None, None)
            && segments.all(|segment| USUAL_SEGMENTS.contains(&segment))
    };
    match () {
        () if ["", "0", "1", "true", "false"].contains(&value) => true,
        () if name.ends_with("HOME") => value.starts_with('/'),
        // Such as `CLAUDE_CODE_MAX_OUTPUT_TOKENS`.
        () if name.ends_with("TOKENS") => value.parse::<u32>().is_ok(),
        () if secret.is_match(name) => false,
        () if value.parse::<u32>().is_ok() => true,
        () => {
            Url::parse(value).is_ok_and(is_plain_address)
                || naming.is_match(name) && is_plain(value)
        }
    }
}

#[cfg(test)]
mod tests {
    use detect::Rules;

    use super::*;

    fn of(entries: &str) -> Variables {
        let rules = Rules::builtin();
        let pairs = entries.split(' ').filter_map(|entry| entry.split_once('='));
        let environment = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Variables::of(
            rules.profiles().find(|profile| profile.id == "claude").unwrap(),
            &environment,
            "salt",
        )
    }

    #[test]
    fn a_provider_is_remembered_and_nothing_that_may_be_a_secret() {
        let plain = "ANTHROPIC_BASE_URL=http://gateway:4000/v1 AWS_REGION=eu-west-1 \
            CLAUDE_CODE_USE_BEDROCK=1 HOME=/home/me https_proxy=http://proxy:3128";
        assert_eq!(of(&format!("{plain} EDITOR=vim")).plain.join(" "), plain);
        for secret in [
            "ANTHROPIC_API_KEY=hunter2",
            "ANTHROPIC_BASE_URL=https://gateway/hunter2/v1",
            "ANTHROPIC_BASE_URL=https://gateway?key=hunter2",
            "ANTHROPIC_CUSTOM_HEADERS=hunter2",
            "CLAUDE_SOMETHING_NEW=hunter2",
            "AWS_SECRET_FILE=hunter2",
            "HTTPS_PROXY=http://me:hunter2@proxy",
            "HTTPS_PROXY=me:hunter2@proxy:3128",
        ] {
            let kept = of(secret);
            assert!(kept.plain.is_empty() && kept.has_secrets(), "{secret}");
        }
    }

    #[test]
    fn a_new_shell_is_made_the_same_but_for_its_secrets() {
        let then =
            of("ANTHROPIC_BASE_URL=http://own ANTHROPIC_API_KEY=a AWS_SESSION_TOKEN=b HOME=/h");
        let now = of("ANTHROPIC_API_KEY=a AWS_SESSION_TOKEN=c HOME=/h HTTPS_PROXY=http://proxy");
        assert_eq!(then.to_set(&now), ["ANTHROPIC_BASE_URL=http://own"]);
        assert_eq!(then.to_unset(&now), ["HTTPS_PROXY"]);
        assert_eq!(then.lost(&now), ["AWS_SESSION_TOKEN"]);
        assert_eq!((then.differences(&now).len(), then.differences(&then).len()), (3, 0));
    }
}
