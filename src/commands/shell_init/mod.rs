//! `agent-monitor shell-init`

use std::{
    env,
    io::{self, Write},
};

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
    let (script, quoting) = match shell {
        Shell::Bash => (include_str!("init.bash"), launch::Shell::Bash),
        Shell::Zsh => (include_str!("init.zsh"), launch::Shell::Bash),
        Shell::Fish => (include_str!("init.fish"), launch::Shell::Fish),
    };
    // If this program was called by its absolute path, it may not be on the PATH.
    let called = env::args_os().next().and_then(|word| word.into_string().ok());
    let program =
        called.filter(|path| path.starts_with('/')).unwrap_or_else(|| "agent-monitor".into());
    let program = quoting.line(&[program]);
    // With the `function` keyword, an existing alias of the same name causes no syntax error.
    let function = |name| match shell {
        _ if no_launchers => String::new(),
        Shell::Bash | Shell::Zsh => {
            format!("function {name} {{ command {program} {name} \"$@\"; }}\n")
        }
        Shell::Fish => format!("function {name}; command {program} {name} $argv; end\n"),
    };
    Ok(write!(io::stdout(), "{script}{}{}", function("cc"), function("cx"))?)
}
