//! A branch's base and its commits.

use model::{Code, Commit, PushTarget, Refusal};

use crate::{Repository, output::text};

/// How many commits are listed, and how many other branches are offered as a base.
const LISTED: usize = 50;

pub struct Base {
    pub name: String,
    /// The last commit that the base shares with HEAD.
    pub commit: String,
}

impl Repository {
    /// The base that a person has named.
    pub(crate) async fn named_base(&self, name: &str) -> Result<Base, Refusal> {
        self.base_at(name).await.ok_or_else(|| {
            Code::BadRequest.because(format!(
                "{name:?} is no branch, tag or commit that shares history with this one"
            ))
        })
    }

    /// Finds the nearest of the branches that the current branch may have been made from, or else
    /// the current branch's upstream. The branch that it was first made from is not always right,
    /// because a rebase moves a branch to another base.
    pub(crate) async fn find_base(&self) -> Option<Base> {
        let (made_from, default) = (self.made_from().await, self.default_branch().await);
        let candidates = match made_from {
            Some(name) => [self.base_at(&name).await, default],
            None if default.is_some() => [default, self.main_checkouts_branch().await],
            None => [None, None],
        };
        let mut bases = Vec::new();
        for base in candidates.into_iter().flatten() {
            let base = self.or_newer_upstream(base).await;
            let since = format!("{}..HEAD", base.commit);
            let count = self.ask(&["rev-list", "--count", &since, "--"]).await?;
            bases.push((count.parse::<u64>().ok()?, base));
        }
        match bases.into_iter().min_by_key(|(count, _)| *count) {
            Some((_, base)) => Some(base),
            None => self.base_at(&self.short_name("@{upstream}").await?).await,
        }
    }

    /// The default branch, or `None` if the default branch is checked out. Its only base is its own
    /// upstream.
    async fn default_branch(&self) -> Option<Base> {
        let named = self.ask(&["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"]).await;
        let usual = ["main", "master", "origin/main", "origin/master"];
        for name in named.as_deref().into_iter().chain(usual) {
            if let Some(name) = self.short_name(name).await
                && let Some(base) = self.base_at(&name).await
            {
                return (!self.is_own(&name).await).then_some(base);
            }
        }
        None
    }

    /// git does not record which branch a worktree that was added by hand started from. The main
    /// checkout's branch is a good guess, unless it has since taken commits from the current
    /// branch.
    async fn main_checkouts_branch(&self) -> Option<Base> {
        let name = self.short_name("main-worktree/HEAD").await.filter(|name| name != "HEAD")?;
        let reference = format!("refs/heads/{}", self.branch.as_ref()?);
        let entries = self.lines(&["log", "-g", "--format=%H %gs", &reference, "--"]).await.ok()?;
        let start = entries.last()?.strip_suffix(" branch: Created from HEAD")?;
        let base = self.base_at(&name).await.filter(|base| base.commit == start)?;
        (!self.is_own(&name).await).then_some(base)
    }

    /// The branch that the current branch was created from, according to the reflog.
    async fn made_from(&self) -> Option<String> {
        let branch = self.branch.as_ref()?;
        let reference = format!("refs/heads/{branch}");
        let name = match self.oldest_note(&reference, "branch: Created from ", "").await? {
            name if name == "HEAD" => {
                self.oldest_note("HEAD", "checkout: moving from ", &format!(" to {branch}")).await?
            }
            name => name,
        };
        let name = self.short_name(&name).await?;
        (!self.is_own(&name).await).then_some(name)
    }

    /// The text between `start` and `end` in the oldest reflog entry that has both.
    async fn oldest_note(&self, reference: &str, start: &str, end: &str) -> Option<String> {
        let mut notes = self.start(&["log", "-g", "--format=%gs", reference, "--"]).ok()?;
        let mut oldest = None;
        while let Some(note) = notes.next(b'\n').await.ok()? {
            let note = text(&note);
            let middle = note.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
            oldest = middle.map(str::to_owned).or(oldest);
        }
        oldest
    }

    /// The short name of a branch or tag that exists.
    async fn short_name(&self, name: &str) -> Option<String> {
        if name.starts_with('-') {
            return None;
        }
        self.ask(&["rev-parse", "-q", "--verify", "--abbrev-ref", name]).await
    }

    /// Whether `name` is the current branch, either locally or on a remote.
    async fn is_own(&self, name: &str) -> bool {
        let Some(prefix) =
            self.branch.as_ref().and_then(|branch| name.strip_suffix(branch.as_str()))
        else {
            return false;
        };
        let is_remote = |remote: &String| prefix.strip_suffix('/') == Some(remote);
        prefix.is_empty() || self.lines(&["remote"]).await.unwrap_or_default().iter().any(is_remote)
    }

    /// Prefers the base's upstream if the upstream is ahead. After a rebase on `origin/main`,
    /// comparing with a `main` that lags behind would show other people's commits.
    async fn or_newer_upstream(&self, base: Base) -> Base {
        let newer = async {
            let name = self.short_name(&format!("{}@{{upstream}}", base.name)).await?;
            let upstream = self.base_at(&name).await.filter(|found| found.commit != base.commit)?;
            let shared = self.ask(&["merge-base", &base.commit, &upstream.commit]).await?;
            (shared == base.commit).then_some(upstream)
        };
        newer.await.unwrap_or(base)
    }

    async fn base_at(&self, name: &str) -> Option<Base> {
        let commit =
            self.ask(&["merge-base", &self.commit(name).await?, self.head.as_ref()?]).await?;
        Some(Base { name: name.to_owned(), commit })
    }

    /// The other branches, the latest first.
    pub(crate) async fn other_branches(&self) -> Result<Vec<String>, Refusal> {
        let (count, format) = (
            format!("--count={LISTED}"),
            "--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)",
        );
        let arguments =
            ["for-each-ref", "--sort=-committerdate", &count, format, "refs/heads", "refs/remotes"];
        let mut names = self.lines(&arguments).await?;
        names.retain(|name| !name.is_empty() && Some(name) != self.branch.as_ref());
        Ok(names)
    }

    /// The latest commits after `start` and up to `head`, and whether there are more.
    pub(crate) async fn commits(
        &self,
        start: Option<&str>,
        head: &str,
        push: Option<&PushTarget>,
    ) -> Result<(Vec<Commit>, bool), Refusal> {
        let range = start.map_or(head.to_owned(), |start| format!("{start}..{head}"));
        let count = format!("-{}", LISTED + 1);
        let format = "--format=%H%x00%h%x00%an%x00%s";
        let lines = self.lines(&["log", &count, format, &range, "--"]).await?;
        let unpushed =
            self.lines(&["rev-list", &count, &range, "--not", &self.pushed(push), "--"]).await?;
        let commit = |line: &String| {
            let mut fields = line.splitn(4, '\0').map(str::to_owned);
            let pushed = !unpushed.contains(&fields.next()?);
            Some(Commit {
                id: fields.next()?,
                author: fields.next()?,
                subject: fields.next()?,
                pushed,
            })
        };
        Ok((lines.iter().take(LISTED).filter_map(commit).collect(), lines.len() > LISTED))
    }
}
