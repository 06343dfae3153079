//! The patterns with which an owner names programs and tools.

/// Whether the text is one of the `|`-separated choices, in which `*` stands for anything.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    pattern
        .split('|')
        .any(|choice| matches_choice(choice, text))
}

/// Whether the whole text matches any of the choices.
pub fn matches_any(choices: &[&str], text: &str) -> bool {
    choices.iter().any(|choice| matches_choice(choice, text))
}

/// Whether the whole text matches one choice of a pattern, in which `|` is only a character.
pub fn matches_choice(choice: &str, text: &str) -> bool {
    let Some((prefix, after_prefix)) = choice.split_once('*') else {
        return choice == text;
    };
    let (middle, suffix) = after_prefix.rsplit_once('*').unwrap_or(("", after_prefix));
    let Some(rest) = text.strip_prefix(prefix) else {
        return false;
    };
    let Some(mut rest) = rest.strip_suffix(suffix) else {
        return false;
    };
    // The first occurrence of each literal leaves the most room for the next, so nothing backtracks.
    for literal in middle.split('*') {
        let Some((_, after_literal)) = rest.split_once(literal) else {
            return false;
        };
        rest = after_literal;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_anything() {
        assert!(
            matches_any(&["a", "*.pem"], "k.pem")
                && matches_choice("x*y*z", "x1y2z")
                && matches_choice("*", "")
        );
        assert!(
            !matches_choice("ab*ba", "aba")
                && !matches_choice("x*y*z", "xz")
                && !matches_any(&["a", "b"], "ab")
        );
    }
}
