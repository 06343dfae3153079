//! What follows an item of a list, for an editor's Enter key.

#[derive(Debug, PartialEq, Eq)]
pub enum AfterItem {
    NoList,
    /// The marker of the next item, with its indent.
    Next(String),
    /// The item has no text, which is how people leave a list.
    EndOfList,
}

pub fn after_item(line: &str) -> AfterItem {
    let item = line.trim_start();
    let indent = line.strip_suffix(item).unwrap_or_default();
    let Some((marker, text)) = item.split_once(' ') else {
        return AfterItem::NoList;
    };
    let number = marker
        .strip_suffix('.')
        .and_then(|digits| digits.parse::<u16>().ok());
    let next = match number {
        Some(number) => format!("{}.", u32::from(number) + 1),
        None if marker == "-" || marker == "*" => marker.into(),
        None => return AfterItem::NoList,
    };
    if text.trim().is_empty() {
        AfterItem::EndOfList
    } else {
        AfterItem::Next(format!("{indent}{next} "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_goes_on_until_an_empty_item() {
        assert_eq!(after_item("- send: may"), AfterItem::Next("- ".into()));
        assert_eq!(after_item(" 9. be kind"), AfterItem::Next(" 10. ".into()));
        assert_eq!(after_item("- "), AfterItem::EndOfList);
        assert_eq!(after_item("## Limits"), AfterItem::NoList);
    }
}
