//! Matching a word against a list of patterns, in which `*` stands for any text.

pub fn matches_any(patterns: &[&str], text: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, text))
}

pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((prefix, after_star)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, suffix) = after_star.rsplit_once('*').unwrap_or(("", after_star));
    let Some(mut rest) = text
        .strip_prefix(prefix)
        .and_then(|rest| rest.strip_suffix(suffix))
    else {
        return false;
    };
    for part in middle.split('*') {
        match rest.split_once(part) {
            Some((_, after_part)) => rest = after_part,
            None => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_anything() {
        assert!(
            matches_any(&["a", "*.pem"], "k.pem") && matches("x*y*z", "x1y2z") && matches("*", "")
        );
        assert!(
            !matches("ab*ba", "aba") && !matches("x*y*z", "xz") && !matches_any(&["a", "b"], "ab")
        );
    }
}
