//! The invite code with which a machine joins a fleet.

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use crate::{Error, roster::check_name};

const PREFIX: &str = "am1";

/// A member's name and credential, and how to reach the hub. The type has no `Debug`, so that the
/// password can't end up in a log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invite {
    pub name: String,
    /// The addresses at which NATS may be reached. Any of them will do.
    pub urls: Vec<String>,
    /// The certificates to trust, in PEM, in place of the system's.
    pub certificate: Option<String>,
    /// The name in the certificate, if that differs from the address.
    pub server_name: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub password: String,
}

/// The format is `am1.<the rest as JSON in base64>.<password>`. The password is not encoded, so
/// that it can be masked in a watched pane like our other credentials.
impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let public = Self { password: String::new(), ..self.clone() };
        let json = serde_json::to_vec(&public).map_err(|_| fmt::Error)?;
        write!(f, "{PREFIX}.{}.{}", URL_SAFE_NO_PAD.encode(json), self.password)
    }
}

impl FromStr for Invite {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self, Error> {
        let refuse = |why: &str| {
            Error::Refused(format!(
                "{why}; `agent-monitor fleet invite NAME` on the hub prints one"
            ))
        };
        // A terminal or a chat may have wrapped the code over several lines.
        let code: String = code.split_whitespace().collect();
        let (public, password) = match code.split('.').collect::<Vec<_>>()[..] {
            [PREFIX, public, password] if crate::roster::is_password(password) => {
                (public, password)
            }
            [PREFIX, ..] => return Err(refuse("that invite is cut short or damaged")),
            [other, _, _] if other.starts_with("am") => {
                return Err(Error::Refused(
                    "that invite is from a newer Agent Monitor; upgrade this one".to_owned(),
                ));
            }
            _ => return Err(refuse("that is not an invite")),
        };
        let json = URL_SAFE_NO_PAD.decode(public).ok();
        let invite: Self = (json.and_then(|json| serde_json::from_slice(&json).ok()))
            .ok_or_else(|| refuse("that invite is damaged"))?;
        check_name(&invite.name)?;
        Ok(Self { password: password.to_owned(), ..invite })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite() -> Invite {
        Invite {
            name: "devbox".into(),
            urls: vec!["tls://10.0.0.1:8798".into()],
            certificate: Some("-----BEGIN".into()),
            server_name: None,
            password: "ab".repeat(20),
        }
    }

    #[test]
    fn a_code_survives_being_wrapped() {
        let code = invite().to_string();
        let wrapped = format!(" {}\r\n  {}\n", &code[..30], &code[30..]);
        assert!(wrapped.parse::<Invite>().unwrap() == invite());
    }

    #[test]
    fn no_part_of_a_code_is_a_code() {
        let code = invite().to_string();
        for end in 0..code.len() {
            assert!(code[..end].parse::<Invite>().is_err(), "{end}");
        }
    }
}
