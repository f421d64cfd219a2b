//! The spelling of a pairing code: 50 bits in Crockford's base 32, as `7GK2M-Q9XRT`.

use model::Refusal;

use crate::secret;

const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
pub const LENGTH: usize = 10;

pub fn generate() -> Result<String, Refusal> {
    let letter = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
    Ok(hyphenate(&secret::random::<LENGTH>()?.map(letter)))
}

/// Normalizes a typed code, ignoring case, spaces and dashes, and correcting look-alike letters.
pub fn normalize(typed: &str) -> Option<String> {
    letters(typed).collect::<Vec<_>>().try_into().ok().map(|letters| hyphenate(&letters))
}

pub fn letters(typed: &str) -> impl Iterator<Item = char> {
    typed.chars().filter(|c| c.is_alphanumeric()).map(|c| match c.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        c => c,
    })
}

fn hyphenate(letters: &[char; LENGTH]) -> String {
    let (first, second) = letters.split_at(LENGTH / 2);
    first.iter().chain(&['-']).chain(second).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_as_people_type_it() {
        for typed in ["7GK01-Q9XRT", " 7gkol q9xrt\n", "7GKOI–Q9XRT", "7gk01q9xrt"] {
            assert_eq!(normalize(typed).as_deref(), Some("7GK01-Q9XRT"), "{typed}");
        }
        assert_eq!(normalize("7GK01-Q9XR"), None);
    }
}
