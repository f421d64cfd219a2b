//! `agent-monitor shell-init`

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;

#[derive(clap::Args)]
#[command(after_help = "Add to ~/.bashrc:    eval \"$(agent-monitor shell-init bash)\"
Add to ~/.zshrc:     eval \"$(agent-monitor shell-init zsh)\"
Add to config.fish:  agent-monitor shell-init fish | source")]
pub struct Arguments {
    shell: Shell,
    /// Leave out the functions cc and cx. At the prompt, cc hides the C compiler
    #[arg(long)]
    no_launchers: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn run(Arguments { shell, no_launchers }: Arguments) -> Result<()> {
    let script = match shell {
        Shell::Bash => include_str!("init.bash"),
        Shell::Zsh => include_str!("init.zsh"),
        Shell::Fish => include_str!("init.fish"),
    };
    // With the keyword, an alias of the same name is no syntax error.
    let function = |name| match shell {
        _ if no_launchers => String::new(),
        Shell::Bash | Shell::Zsh => {
            format!("function {name} {{ command agent-monitor {name} \"$@\"; }}\n")
        }
        Shell::Fish => format!("function {name}; command agent-monitor {name} $argv; end\n"),
    };
    Ok(write!(io::stdout(), "{script}{}{}", function("cc"), function("cx"))?)
}
