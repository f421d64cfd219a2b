//! Small pieces of HTML that several views share.

use maud::{Markup, html};
use model::{Message, view::Address};

use crate::{Context, text::readable};

pub fn note(words: &str) -> Markup {
    html! { p class="note" { (readable(words)) } }
}

/// A decorative icon, by its name in `style/icons.svg`.
pub fn icon(name: &str) -> Markup {
    html! { i class="icon" data-icon=(name) {} }
}

/// A block of code, with a button that copies it.
pub fn code_box(code: Markup) -> Markup {
    html! {
        div class="code" {
            button class="copy" aria-label="Copy code" {}
            pre tabindex="0" { code { (code) } }
        }
    }
}

/// The image file at `address`. It has no description, so a file that is missing takes no room.
pub fn image(address: &Address) -> Markup {
    html! { img src=(address.image_url(None)) alt="" loading="lazy"; }
}

/// The images in a message. A tap on one shows it at full width.
pub fn thumbnails(message: &Message, context: &Context) -> Markup {
    let urls: Vec<_> = message.images.iter().filter_map(|id| context.image_url(id)).collect();
    html! {
        @if !urls.is_empty() {
            div class="thumbnails" {
                @for (number, url) in (1..).zip(urls) {
                    details { summary { img src=(url) alt={ "Image " (number) } loading="lazy"; } }
                }
            }
        }
    }
}
