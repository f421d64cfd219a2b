//! Reads `config.toml`.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Spanned, Value};

use super::sources::{Given, Kind, Layer, SETTINGS, Setting};

/// The newest format that this program reads. A file that names no version has format 1.
const VERSION: i64 = 1;

pub fn read(path: &Path) -> Result<Layer> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Layer::new()),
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

    let mut found = Layer::new();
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
        let setting = SETTINGS.iter().find(|setting| setting.key == key).ok_or_else(|| {
            let known: Vec<&str> = SETTINGS.iter().map(|setting| &*setting.key).collect();
            anyhow!("{origin} is no setting; there are {}", known.join(", "))
        })?;
        if let Some(given) = given(setting, &origin, &value)? {
            ensure!(found.insert(&setting.key, given).is_none(), "{origin} is set twice");
        }
    }
    Ok(found)
}

/// Normalizes a key, since people copy the spelling of the flag or the variable.
pub fn key(written: &str) -> String {
    written.to_lowercase().replace('-', "_").trim_start_matches("agent_monitor_").to_owned()
}

fn given(setting: &Setting, origin: &str, value: &Value) -> Result<Option<Given>> {
    let text = |value: &Value| match value {
        // Such a space, pasted from a web page, would join two words or keep a glob from hiding its
        // session.
        Value::String(text) if text.trim().contains(['\u{a0}', '\u{202f}', '\u{200b}']) => {
            bail!("{origin} has a no-break or zero-width space; type the value again")
        }
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        Value::Boolean(on) => Ok(on.to_string()),
        other => bail!("{origin} can't be of the type {}", other.type_str()),
    };
    Ok(match (value, setting.kind) {
        (Value::Array(items), Kind::List) => Some(Given {
            origin: origin.to_owned(),
            values: items.iter().map(text).collect::<Result<_>>()?,
        }),
        (Value::Table(table), _) if setting.key == "launchers" => {
            let entry = |(name, command): (&String, &Value)| {
                // A setting that is appended to the file ends up inside this table.
                ensure!(
                    SETTINGS.iter().all(|setting| setting.key != key(name)),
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
