//! Keeping users' text from acting on a terminal.

/// A control character, or one that changes the direction of the text around it.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with no character that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
