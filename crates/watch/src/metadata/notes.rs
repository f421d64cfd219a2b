//! Encodes and decodes the values of our tmux options. Each value is a URL query string, which no
//! version of tmux alters, and starts with a format version.

use model::{Notice, Progress, Timestamp, limits};
use url::form_urlencoded::{Serializer, parse};

const FORMAT: &str = "v=1&";

fn write<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    match Serializer::new(String::new()).extend_pairs(pairs).finish().as_str() {
        "" => String::new(),
        pairs => format!("{FORMAT}{pairs}"),
    }
}

fn values<'a>(value: &'a str, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let pairs = parse(value.strip_prefix(FORMAT).unwrap_or_default().as_bytes());
    pairs.filter(move |(key, _)| key == name).map(|(_, text)| printable(&text))
}

/// Replaces control characters, since the `tree` command may print text from a pane in another
/// terminal.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn write_tags(tags: &[String]) -> String {
    write(tags.iter().map(|tag| ("tag", tag.trim())))
}

pub fn tags(value: &str) -> impl Iterator<Item = String> {
    values(value, "tag").take(limits::TAGS)
}

pub fn write_progress(Progress { percent, label }: &Progress) -> String {
    let percent = percent.map(|percent| percent.to_string()).unwrap_or_default();
    write([("percent", percent.as_str()), ("label", label)])
}

pub fn progress(value: &str) -> Option<Progress> {
    let field = |name| values(value, name).next();
    Some(Progress { percent: field("percent")?.parse().ok(), label: field("label")? })
}

pub fn write_notice(Notice { id, title, subtitle, body, time }: &Notice) -> String {
    let time = time.0.to_string();
    let words = [("title", title.as_str()), ("subtitle", subtitle), ("body", body)];
    write([("id", id.as_str()), ("time", &time)].into_iter().chain(words))
}

pub fn notice(value: &str) -> Option<Notice> {
    let field = |name| values(value, name).next();
    Some(Notice {
        id: field("id")?,
        title: field("title")?,
        subtitle: field("subtitle")?,
        body: field("body")?,
        // Anyone at the desk can set the option, and a time far in the future could not be
        // serialized.
        time: Timestamp(field("time")?.parse().ok()?).min(Timestamp::now()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_is_read_and_a_later_one_is_not_guessed_at() {
        assert!(tags("v=1&tag=a+b%3B&tag=%E7%BB%A7").eq(["a b;", "继"]));
        let expected = Progress { percent: Some(40), label: "tests".into() };
        assert_eq!(progress("v=1&percent=40&label=tests"), Some(expected));
        let read = notice("v=1&id=a1&time=5&title=Built&subtitle=&body=x%0Ay%1B").unwrap();
        assert_eq!(
            (&*read.id, read.time.0, &*read.title, &*read.body),
            ("a1", 5, "Built", "x\ny ")
        );
        assert_eq!(tags("v=2&tag=a").count(), 0);
    }
}
