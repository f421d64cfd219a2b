//! Prints the links, QR codes and typeable code that pair a device.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use model::{Address, PairingCode, Reach, Rights};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

const LOOPBACK_ADVICE: &str = "\
A phone can't reach this address. To fix that, stop this server and run `agent-monitor setup`.
By hand: on your own Wi-Fi, start with --host 0.0.0.0. From anywhere, put `tailscale serve`
or a tunnel in front, and give --public-url.";

pub fn print(addresses: &[Address], code: &PairingCode) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let only_loopback = addresses.iter().all(|address| address.reach == Reach::Loopback);
    // The most useful address comes last, so that it stays on screen.
    for address in addresses.iter().rev() {
        let link = code.link(&address.url);
        if address.reach != Reach::Loopback || only_loopback {
            let qr = qr(&link, out.is_terminal())?;
            write!(out, "\n{qr}")?;
        }
        writeln!(out, "\n{}: {link}", address.reach.name())?;
    }
    let device = if code.rights == Rights::ReadOnly { "read-only device" } else { "device" };
    let minutes = access::CODE_LIFETIME.as_secs() / 60;
    writeln!(
        out,
        "\nOr type the code {}. It signs in one {device}, within {minutes} minutes;",
        code.code
    )?;
    writeln!(out, "`agent-monitor pair` makes another.")?;
    if only_loopback {
        writeln!(out, "\n{LOOPBACK_ADVICE}")?;
    }
    Ok(())
}

/// Draws the QR code's light squares as blocks. In a terminal the blocks are white on black,
/// whatever the terminal's theme.
pub fn qr(link: &str, coloured: bool) -> Result<String> {
    let code = QrCode::with_error_correction_level(link, EcLevel::L)?;
    let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    let (start, end) = if coloured { ("\x1b[38;5;231;48;5;16m", "\x1b[0m") } else { ("", "") };
    Ok(picture.lines().map(|row| format!("{start}{row}{end}")).collect::<Vec<_>>().join("\n"))
}
