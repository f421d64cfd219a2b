use std::path::Path;

use detect::Rules;

/// What a probe needs to know of this machine.
#[derive(Clone, Copy)]
pub struct System<'a> {
    /// Whether Linux's `/proc` may be used.
    pub has_proc: bool,
    pub home: &'a Path,
    /// Says which programs are agents, and where those keep their files.
    pub rules: &'a Rules,
}
