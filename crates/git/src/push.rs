//! Where `git push` takes the branch that is checked out.

use model::{Code, PushTarget, Refusal};
use url::Url;

use crate::Repository;

/// A branch on a remote.
#[derive(Clone, Hash, PartialEq)]
pub struct Destination {
    /// A remote's name, or its address.
    pub remote: String,
    /// The full name of the reference on the remote.
    pub reference: String,
    /// What git's settings name as the remote. Empty if the settings name no remote.
    pub configured: String,
}

impl Repository {
    /// Where a push would go, or `None` without a branch or a remote. Refuses if git's settings do
    /// not lead to exactly one branch.
    pub(crate) async fn destination(&self) -> Result<Option<Destination>, Refusal> {
        let (Some(branch), Some(_)) = (&self.branch, &self.head) else { return Ok(None) };
        let own = format!("refs/heads/{branch}");
        let format = "--format=%(push:remotename)%0a%(push:remoteref)";
        let [configured, mapped] = <[String; 2]>::try_from(
            self.lines(&["for-each-ref", "--count=1", format, &own]).await?,
        )
        .unwrap_or_default();
        let remotes = self.lines(&["remote"]).await?;
        let remote = match (configured.as_str(), &remotes[..]) {
            ("", [only]) => only,
            ("", _) => match remotes.iter().find(|name| *name == "origin") {
                Some(origin) => origin,
                None => return Ok(None),
            },
            (".", _) => {
                return Err(refused("it is set to follow another branch of this repository"));
            }
            _ => &configured,
        };
        let setting = async |key: String| self.ask(&["config", &key]).await;
        let refspecs =
            self.lines(&["config", "--get-all", &format!("remote.{remote}.push")]).await?;
        let upstream = match setting(format!("branch.{branch}.merge")).await {
            Some(name) if name != own => {
                let upstream_remote = setting(format!("branch.{branch}.remote")).await;
                (upstream_remote.as_ref() == Some(remote)).then_some(name)
            }
            _ => None,
        };
        let is_same_name =
            |refspec: &String| matches!(refspec.trim_start_matches('+'), "HEAD" | ":");
        let reference = match upstream {
            _ if mapped.starts_with("refs/") => mapped,
            _ if refspecs.iter().any(is_same_name) => own,
            _ if !refspecs.is_empty() => {
                return Err(refused(&format!("remote.{remote}.push decides where it goes")));
            }
            None => own,
            Some(upstream) => match setting("push.default".to_owned()).await.as_deref() {
                Some("upstream" | "tracking") => upstream,
                // For example, a branch that was made from `origin/main` is pushed under its own
                // name.
                _ if remotes.contains(remote) => own,
                _ => return Err(refused(&format!("it follows {upstream} of another repository"))),
            },
        };
        Ok(Some(Destination { remote: remote.clone(), reference, configured }))
    }

    pub(crate) async fn push_target(&self, to: &Destination) -> Option<PushTarget> {
        let name = to.reference.strip_prefix("refs/heads/").unwrap_or(&to.reference);
        let target = PushTarget {
            remote: without_password(&to.remote),
            branch: Some(name.to_owned()).filter(|name| Some(name) != self.branch.as_ref()),
            exists: self.commit(&format!("refs/remotes/{}/{name}", to.remote)).await.is_some(),
            unpushed: 0,
        };
        let (head, pushed) = (self.head.as_ref()?, self.pushed(Some(&target)));
        let count = self.ask(&["rev-list", "--count", head, "--not", &pushed, "--"]).await;
        Some(PushTarget { unpushed: count?.parse().ok()?, ..target })
    }

    /// An argument that stands for the commits that have been pushed.
    pub(crate) fn pushed(&self, target: Option<&PushTarget>) -> String {
        let tracking = |target: &PushTarget| {
            let branch = target.branch.as_ref().or(self.branch.as_ref())?;
            target.exists.then(|| format!("refs/remotes/{}/{branch}", target.remote))
        };
        target.and_then(tracking).unwrap_or_else(|| "--remotes".to_owned())
    }
}

fn refused(why: &str) -> Refusal {
    Code::BadRequest.because(format!("this branch can't be pushed from here, because {why}"))
}

/// Removes the password from a remote's address, and the user name too, which may be a token.
fn without_password(remote: &str) -> String {
    let Ok(mut url) = Url::parse(remote) else { return remote.to_owned() };
    match url.set_username("").and(url.set_password(None)) {
        Ok(()) => url.into(),
        Err(()) => remote.to_owned(),
    }
}
