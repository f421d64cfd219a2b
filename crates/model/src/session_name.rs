//! Tells the session names that a launcher has generated from those that a person has chosen.

/// The folder's name in a generated name, such as `shop` in `claude_shop_03a5805c_2`.
pub fn folder_in_session_name(session: &str) -> Option<&str> {
    let is_hash = |part: &str| part.len() == 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut rest = session.split_once('_')?.1;
    loop {
        let (before, last) = rest.rsplit_once('_')?;
        if is_hash(last) {
            return Some(before);
        }
        rest = before;
    }
}

/// What to call a session where none of its panes is at hand.
pub fn session_label(session: &str) -> &str {
    folder_in_session_name(session).unwrap_or(session)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_generated_name_gives_way_to_its_folder() {
        let names = ["cc_my_shop_03a5805c", "claude_shop_03a5805c_2", "my_own_work", "a_03a5805c"];
        assert_eq!(names.map(session_label), ["my_shop", "shop", "my_own_work", "a_03a5805c"]);
    }
}
