//! Finds the keys that give themselves away by how they start. The start stays readable, to say whose key it is.

use std::ops::Range;

use super::source::{Source, in_name};

/// A longer prefix stands before one that it starts with.
const PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "gldt-",
    "glptt-",
    "glsa_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxr-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "GOCSPX-",
    "npm_",
    "pypi-",
    "rubygems_",
    "hf_",
    "gsk_",
    "xai-",
    "pplx-",
    "r8_",
    "dop_v1_",
    "doo_v1_",
    "dckr_pat_",
    "shpat_",
    "shpss_",
    "lin_api_",
    "ntn_",
    "sbp_",
    "sntrys_",
    "nfp_",
    "pul-",
    "PMAK-",
    "ATATT",
    "tskey-",
    "dapi",
    "figd_",
    "AGE-SECRET-KEY-",
];
/// These keys have dots in them. A JSON Web Token starts with `{"` in base64.
const DOTTED_PREFIXES: &[&str] = &["eyJ", "SG.", "ya29.", "hvs.", "dp.pt.", "dp.st."];
/// A word that has a key's prefix and is shorter than this is taken for a name.
const SHORTEST_KEY: usize = 20;

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for name in source.names() {
        secrets.extend(key_in(source, name, PREFIXES));
    }
    for name in source.runs(|c| in_name(c) || c == '.') {
        secrets.extend(key_in(source, name, DOTTED_PREFIXES));
    }
    secrets
}

fn key_in(source: &Source<'_>, name: Range<usize>, prefixes: &[&str]) -> Option<Range<usize>> {
    if name.len() < SHORTEST_KEY {
        return None;
    }
    // A diff puts a `-` before a line that is removed.
    let word = source.slice(&name).trim_start_matches('-');
    let key = prefixes
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix))?;
    let is_name = key.split(['-', '_', '.']).all(is_word);
    (!is_name).then_some(name.end - key.len()..name.end)
}

/// Whether a person could have chosen this part of a name: `learn`, `Models`, `v2`, `2024`, or a commit's short hash.
fn is_word(part: &str) -> bool {
    const SHORTEST_GENERATED: usize = 16;
    let has_inner_capital = part.chars().skip(1).any(|c| c.is_ascii_uppercase());
    let has_small_letter = part.chars().any(|c| c.is_ascii_lowercase());
    part.len() < SHORTEST_GENERATED && !(has_inner_capital && has_small_letter)
}
