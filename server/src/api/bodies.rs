//! The bodies of the requests that the commands send, and of the answers that they read.

pub use super::{
    actions::{Conditions, OnPane, OnSession},
    agents::{Start, Started},
    notifications::OnChannel,
    scripts::{NewProgress, PaneResponse, SessionTags, Tags},
    server::{Description, GuardedFolder, GuardedFolders},
    sessions::{LostIds, LostResult, LostResults},
};
pub use crate::reply::{Done, Nothing};
