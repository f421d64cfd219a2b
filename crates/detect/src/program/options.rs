//! Finds the answers that a one-line question offers, in the question's own words or in a numbered
//! list.

use super::git_patch;
use crate::{Rules, dialog::Item};

/// The options, and how many of the lines `above` the question list those options.
pub(super) fn of(
    rules: &Rules,
    question: &str,
    above: &[String],
    below: &[String],
) -> (Vec<Item>, usize) {
    if let Some(mut items) = spelled_out(rules, question).or_else(|| in_brackets(rules, question)) {
        git_patch::label(rules, question, &mut items);
        return (items, 0);
    }
    if let Some((items, count)) = numbered(rules, above.iter().rev()) {
        return (items, count);
    }
    let listed =
        numbered(rules, below.iter()).or_else(|| of_an_earlier_round(rules, question, above));
    (listed.map(|(items, _)| items).unwrap_or_default(), 0)
}

/// Reads options such as `(Y)es/(N)o/(D)on't ask again`.
fn spelled_out(rules: &Rules, question: &str) -> Option<Vec<Item>> {
    let start =
        ["(y)es", "[y]es"].iter().find_map(|yes| question.to_ascii_lowercase().find(yes))?;
    let list = question[start..].trim_end_matches([':', '?', ' ']);
    // The default may follow in brackets.
    let list = list
        .rsplit_once(" [")
        .filter(|(_, last)| last.ends_with(']'))
        .map_or(list, |(list, _)| list);
    let words = list.split(['/', ',', '|']).map(|word| word.trim().trim_start_matches("or "));
    let own_keys: Vec<char> = words.clone().filter_map(|word| word.chars().nth(1)).collect();
    // `unzip` gives `n` and `N` different meanings.
    let keeps_case = own_keys.len() > 2 && own_keys.iter().any(|key| key.is_lowercase());
    let item = |word: &str| {
        let (label, key) = rules.menu.hotkey_label(word)?;
        let key = if keeps_case { word.chars().nth(1)? } else { key };
        let mut item = Item::new(&rules.menu, &capitalised(&label), &key.to_string());
        // Beside a plain No, "Don't ask again" and "All" say something about later questions too.
        if label.to_lowercase().starts_with("don't ask") || label.eq_ignore_ascii_case("all") {
            item.choice.role = model::ChoiceRole::Always;
        }
        Some(item)
    };
    let items: Option<Vec<Item>> = words.map(item).collect();
    items.filter(|items| items.len() > 1)
}

/// Reads options such as `[y/N]`, `(yes/no)` or `[y,n,q,a,d]`.
fn in_brackets(rules: &Rules, question: &str) -> Option<Vec<Item>> {
    let item = |word: &str, key: &str| {
        let label = match word.to_lowercase().as_str() {
            "y" | "yes" => "Yes",
            "n" | "no" => "No",
            _ => word,
        };
        Item::new(&rules.menu, label, key)
    };
    if rules.program.implied_yes_no.is_match(question) {
        return Some(vec![item("y", "y"), item("n", "n")]);
    }
    let is_word = |word: &&str| {
        (1..=6).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic)
    };
    let groups = question.rsplit(['[', ']', '(', ')', '（', '）', ' ']);
    let mut groups = groups.map(|group| group.trim_end_matches(['?', ':']).split(['/', ',', '|']));
    let words = groups.find_map(|words| {
        let words: Vec<_> = words.filter(is_word).collect();
        let agrees = words.iter().any(|word| rules.menu.allow.is_match(word));
        let is_pair =
            words.len() == 2 && words[0].chars().count() == 1 && rules.menu.deny.is_match(words[1]);
        (agrees && words.len() > 1 || is_pair).then_some(words)
    })?;
    // `git add -p` gives `j` and `J` different meanings. In a pair, one capital marks the default.
    let keeps_case =
        words.len() > 2 || words.concat().chars().filter(|c| c.is_uppercase()).count() > 1;
    let key = |word: &str| if keeps_case { word.to_owned() } else { word.to_lowercase() };
    Some(words.iter().map(|word| item(word, &key(word))).collect())
}

/// The numbered list at the start of `lines`, and how many lines the list takes. `lines` may run
/// backwards.
fn numbered<'l>(
    rules: &Rules,
    lines: impl Iterator<Item = &'l String>,
) -> Option<(Vec<Item>, usize)> {
    let entries = |line: &String| -> Option<Vec<(u16, String)>> {
        let cells = line.split(['\t']).flat_map(|cell| cell.split("  ")).map(str::trim);
        let entry = |cell: &str| {
            let (number, label) =
                cell.split_once(") ").or(cell.split_once(". ")).or(cell.split_once("] "))?;
            Some((number.trim_start_matches(['[', '(']).parse().ok()?, label.to_owned()))
        };
        let found: Option<Vec<_>> = cells.filter(|cell| !cell.is_empty()).map(entry).collect();
        found.filter(|found| !found.is_empty())
    };
    let rows: Vec<_> = lines.map_while(entries).collect();
    let mut listed = rows.concat();
    listed.sort();
    let counts_up = listed.iter().zip(1..).all(|((number, _), expected)| *number == expected);
    let items =
        listed.iter().map(|(number, label)| Item::new(&rules.menu, label, &number.to_string()));
    (listed.len() > 1 && counts_up).then(|| (items.collect(), rows.len()))
}

/// Finds the list of an earlier round. A shell's `select` prints its list once, and then only
/// repeats the question. A script may word that question in any way, so the sign is that the same
/// question was asked right under a list, and has been answered with a number.
fn of_an_earlier_round(
    rules: &Rules,
    question: &str,
    above: &[String],
) -> Option<(Vec<Item>, usize)> {
    let asks = |line: &String| line.starts_with(question);
    let command = above.iter().rposition(|line| rules.shell.prompt.is_match(line) && !asks(line));
    let is_select = rules.shell.select.is_match(&format!("{question} "))
        || command.is_some_and(|at| above[at].contains("select "));
    let own = &above[command.map_or(0, |at| at + 1)..];
    let got_a_number = |line: &String| {
        let answer = line.strip_prefix(question).filter(|_| !question.is_empty());
        answer.is_some_and(|answer| answer.trim().parse::<u16>().is_ok())
    };
    let is_select = is_select || own.iter().any(got_a_number);
    // Only the last list counts. An inner menu may have printed a list of its own since.
    let mut lists = (1..own.len()).rev().map(|at| (at, numbered(rules, own[..at].iter().rev())));
    let (at, list) = lists.find(|(_, list)| list.is_some())?;
    list.filter(|_| is_select && asks(&own[at]))
}

fn capitalised(label: &str) -> String {
    let mut chars = label.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
