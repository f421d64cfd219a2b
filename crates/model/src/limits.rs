//! Limits that both the server and the pages need to know.

/// The most text that one send may carry.
pub const TEXT_BYTES: usize = 256 * 1024;

/// The most that any other JSON body may hold.
pub const JSON_BYTES: usize = 1024 * 1024;

/// The largest size of an attached image.
pub const IMAGE_BYTES: usize = 20 * 1024 * 1024;

/// The most keystrokes in one request: far more than anyone types between two round trips.
pub const KEYSTROKES: usize = 256;

/// How many lines of a pane are kept in memory and shown on its page.
pub const TAIL_LINES: usize = 300;

/// The most lines of older history that one request returns.
pub const HISTORY_LINES: usize = 10_000;

/// How many live sockets may be open at once.
pub const LIVE_CONNECTIONS: usize = 256;

/// How often the server pings an idle socket. Cloudflare drops a socket that is idle for about 100
/// s.
pub const PING_SECONDS: u64 = 25;

/// How many tags a pane or a session may have of its own.
pub const TAGS: usize = 16;

/// The longest tag.
pub const TAG_CHARS: usize = 64;

/// The longest title or subtitle of a notification, or label of a progress bar.
pub const TITLE_CHARS: usize = 256;

/// The longest body of a notification. A push message has room for little more.
pub const BODY_CHARS: usize = 2000;

/// The most text in a scheduled reply. The text is part of the pane, which is sent again at every
/// change.
pub const SCHEDULED_BYTES: usize = 16 * 1024;

/// How many scheduled replies one pane may have, including failed replies.
pub const SCHEDULED_PER_PANE: usize = 10;

/// How far ahead a reply can be scheduled. A weekly usage limit resets well within this time.
pub const SCHEDULE_DAYS: u64 = 14;
