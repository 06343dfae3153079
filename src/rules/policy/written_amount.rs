//! Amounts as people write them in a rule, with a currency and thousands separators.
//!
//! A text with two readings is refused and never guessed, since they can differ a thousandfold.

use super::{Amount, AmountError};
use crate::base::excerpt;

/// The signs, codes and names that may stand before or after a number, in lower case.
const CURRENCIES: &[&str] = &[
    "us$", "$", "€", "£", "¥", "₹", "usd", "eur", "gbp", "jpy", "chf", "cad", "aud", "nzd", "cny",
    "inr", "sek", "nok", "dkk", "pln", "czk", "brl", "mxn", "sgd", "hkd", "krw", "zar", "dollars",
    "euros", "pounds",
];

impl Amount {
    /// Reads an amount as a person writes it: `$50`, `50 USD`, `1,000.50`.
    pub(crate) fn read_written(text: &str) -> Result<Self, AmountError> {
        let lowercase = text.trim().to_lowercase();
        let number = strip_currency(&lowercase);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));

        // Nobody pads a price to `2.500`, but much of Europe writes 2500 that way.
        if is_leading_group(whole) && is_full_group(fraction) && fraction.ends_with('0') {
            return Err(ambiguous(text, number, number));
        }
        if is_grouped_in_thousands(whole) && is_digits(fraction) {
            let digits = whole.replace(is_group_separator, "");
            return format!("{digits}.{fraction}").parse();
        }
        // The comma of `1,50` is either a decimal mark or a misplaced thousands separator.
        if number.matches(',').count() == 1 && number.split([',', '.']).all(is_digits) {
            let with_decimal_point = number.replace('.', "").replace(',', ".");
            return Err(ambiguous(text, number, &with_decimal_point));
        }
        match number.parse() {
            // The message quotes what the owner wrote, currency included.
            Err(AmountError::NotANumber(_)) => {
                Err(AmountError::NotANumber(excerpt(text).into_owned()))
            }
            result => result,
        }
    }
}

/// Removes one currency from the start and one from the end.
fn strip_currency(text: &str) -> &str {
    let text = CURRENCIES
        .iter()
        .find_map(|currency| text.strip_prefix(currency))
        .unwrap_or(text);
    let text = CURRENCIES
        .iter()
        .find_map(|currency| text.strip_suffix(currency))
        .unwrap_or(text);
    text.trim()
}

/// The error that names both readings of `number`: as a decimal, and as its digits alone.
fn ambiguous(text: &str, number: &str, with_decimal_point: &str) -> AmountError {
    let as_decimal = match with_decimal_point.parse::<Amount>() {
        Ok(amount) => amount.to_string(),
        Err(_) => with_decimal_point.to_owned(),
    };
    let as_whole = number.replace([',', '.'], "");
    AmountError::Ambiguous(excerpt(text).into_owned(), as_decimal, as_whole)
}

/// Whether the text is like `12`, `1,000` or `1 234 567`.
fn is_grouped_in_thousands(text: &str) -> bool {
    let mut groups = text.split(is_group_separator);
    groups.next().is_some_and(is_leading_group) && groups.all(is_full_group)
}

fn is_group_separator(c: char) -> bool {
    c == ',' || c == '\'' || c.is_whitespace()
}

/// Whether the text could stand before the first thousands separator.
fn is_leading_group(text: &str) -> bool {
    is_digits(text) && text.len() <= 3 && !text.starts_with('0')
}

/// Whether the text could stand after a thousands separator.
fn is_full_group(text: &str) -> bool {
    is_digits(text) && text.len() == 3
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str) -> String {
        Amount::read_written(text)
            .map_or_else(|error| error.to_string(), |amount| amount.to_string())
    }

    #[test]
    fn written_amounts_keep_their_value() {
        for (text, value) in [
            ("$50", "50"),
            ("50 USD", "50"),
            ("EUR 12.50", "12.5"),
            ("1,000", "1000"),
            ("1\u{a0}000", "1000"),
            ("$1,234,567.89", "1234567.89"),
            ("0.125", "0.125"),
            ("0", "0"),
        ] {
            assert_eq!(written(text), value, "{text}");
        }
    }

    #[test]
    fn an_amount_with_two_readings_names_both() {
        assert_eq!(
            written("1,50"),
            "`1,50` could mean 1.5 or 150: write the one you mean"
        );
        assert_eq!(
            written("2.500"),
            "`2.500` could mean 2.5 or 2500: write the one you mean"
        );
    }

    #[test]
    fn other_text_is_refused() {
        for text in [
            "",
            "fifty",
            "50k",
            "-1",
            "1e13",
            "NaN",
            "inf",
            "50 cents",
            "1e9999999999",
        ] {
            assert!(Amount::read_written(text).is_err(), "{text}");
        }
    }
}
