//! Reads `config.toml`.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::ErrorKind,
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Spanned, Value};

use super::{
    SETTINGS,
    sources::{Given, Kind, Setting},
};

/// The newest format that this program reads. A file that names none has the first.
const VERSION: i64 = 1;

pub fn read(path: &Path) -> Result<HashMap<&'static str, Given>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(HashMap::new()),
        text => text.with_context(|| format!("can't read {}", path.display()))?,
    };
    let place = |offset: usize| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("{}, line {line}", path.display())
    };
    // Only the message is shown: the parser's excerpt of the line could hold the token.
    let table: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(|error| {
        anyhow!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message())
    })?;

    let mut found = HashMap::new();
    for (written, value) in table {
        let origin =
            format!("{}: {}", place(written.span().start), written.get_ref().escape_debug());
        let key = key(written.get_ref());
        if key == "version" {
            ensure!(
                value == Value::Integer(VERSION) || value == VERSION.to_string().into(),
                "{origin}: this Agent Monitor reads only format {VERSION}"
            );
            continue;
        }
        let setting = SETTINGS.iter().find(|setting| setting.0 == key).ok_or_else(|| {
            let known: Vec<&str> = SETTINGS.iter().map(|setting| setting.0).collect();
            anyhow!("{origin} is no setting; there are {}", known.join(", "))
        })?;
        if let Some(given) = given(setting, &origin, &value)? {
            ensure!(found.insert(setting.0, given).is_none(), "{origin} is set twice");
        }
    }
    Ok(found)
}

/// People copy the spelling of the flag or the variable.
fn key(written: &str) -> String {
    written.to_lowercase().replace('-', "_").trim_start_matches("agent_monitor_").to_owned()
}

fn given(setting: &Setting, origin: &str, value: &Value) -> Result<Option<Given>> {
    let text = |value: &Value| match value {
        // Pasted from a web page, it would join two words, or keep a glob from hiding its session.
        Value::String(text) if text.trim().contains(['\u{a0}', '\u{202f}', '\u{200b}']) => {
            bail!("{origin} has a no-break or zero-width space; type the value again")
        }
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Boolean(on) => Ok(on.to_string()),
        other => bail!("{origin} can't be of the type {}", other.type_str()),
    };
    Ok(match (value, &setting.1) {
        (Value::Array(items), Kind::List(_)) => Some(Given {
            origin: origin.to_owned(),
            values: items.iter().map(text).collect::<Result<_>>()?,
        }),
        (Value::Table(table), _) if setting.0 == "launchers" => {
            let entry = |(name, command): (&String, &Value)| {
                // A line that is added to the end of the file lands in the table.
                ensure!(
                    SETTINGS.iter().all(|setting| setting.0 != key(name)),
                    "{origin} has {name}, which is a setting; move it above [launchers], \
                     or give the launcher another name"
                );
                let command = match command {
                    Value::Array(words) => {
                        let words = words.iter().map(text).collect::<Result<Vec<_>>>()?;
                        shlex::try_join(words.iter().map(String::as_str))?
                    }
                    line => text(line)?,
                };
                Ok(format!("{name}={command}"))
            };
            let values = table.iter().map(entry).collect::<Result<_>>()?;
            Some(Given { origin: origin.to_owned(), values })
        }
        _ => Given::from_text(setting, origin.to_owned(), &text(value)?),
    })
}
