//! Finds a Cloudflare tunnel that leads to this server. The tunnel itself is never changed.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

use super::route::is_own_address;
use crate::settings::Settings;

/// The tunnel's public address, or `None` if `cloudflared` has no config file.
pub fn address(settings: &Settings) -> Result<Option<String>> {
    // These are the places in which cloudflared itself looks, in its order.
    let own = settings.folders.home.join(".cloudflared");
    let folders: [PathBuf; 3] =
        [own, "/etc/cloudflared".into(), "/usr/local/etc/cloudflared".into()];
    let mut files =
        folders.iter().flat_map(|folder| [folder.join("config.yml"), folder.join("config.yaml")]);
    let Some(path) = files.find(|path| path.exists()) else { return Ok(None) };
    let text =
        fs::read_to_string(&path).with_context(|| format!("can't read {}", path.display()))?;
    let documents = YamlLoader::load_from_str(text.trim_start_matches('\u{feff}'));
    let documents = documents.with_context(|| format!("{} is not YAML", path.display()))?;
    let mut rules = documents.iter().filter_map(|document| document["ingress"].as_vec()).flatten();
    let host = rules.find_map(|rule| whole_host(rule, settings)).with_context(|| {
        format!(
            "no ingress rule in {} leads from a whole hostname to http://localhost:{}",
            path.display(),
            settings.port
        )
    })?;
    Ok(Some(format!("https://{}", host.to_lowercase())))
}

/// The rule's hostname, if the rule sends every path of that host to this server.
fn whole_host<'a>(rule: &'a Yaml, settings: &Settings) -> Option<&'a str> {
    let is_ours = is_own_address(rule["service"].as_str()?, settings) && rule["path"].is_badvalue();
    rule["hostname"].as_str().filter(|host| is_ours && !host.contains('*'))
}
