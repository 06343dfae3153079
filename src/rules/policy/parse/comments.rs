//! HTML comments, which Markdown hides and the format does not have.

use std::borrow::Cow;

use super::{Mark, Parser, Syntax, token};
use crate::base::{Code, Finding, Fix, Place, Safety, Span};

const OPENER: &str = "<!--";
const CLOSER: &str = "-->";

impl<'a> Parser<'a> {
    /// Records each comment, and returns the text with them blanked byte for byte, so that spans still hold.
    pub(super) fn mask_comments(&mut self) -> Cow<'a, str> {
        let text = self.text;
        if !text.contains(OPENER) {
            return text.into();
        }
        let line_starts: Vec<usize> = token::lines(text).map(|line| line.start).collect();
        let mut masked = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after_opener)) = rest.split_once(OPENER) {
            let start = masked.len() + before.len();
            let line = line_starts.partition_point(|line_start| *line_start <= start);
            let Some((content, after_closer)) = after_opener.split_once(CLOSER) else {
                // Nothing more is blanked, or a missing `-->` would void every rule below it.
                let span = Span::new(start, start + OPENER.len());
                self.reject_unclosed_comment(Place { line, span });
                break;
            };
            let span = Span::new(start, start + OPENER.len() + content.len() + CLOSER.len());
            self.record_comment(Place { line, span });
            masked.push_str(before);
            masked.extend(span.of(text).bytes().map(mask_byte));
            rest = after_closer;
        }
        masked.push_str(rest);
        masked.into()
    }

    fn reject_unclosed_comment(&mut self, opener: Place) {
        let message = "this comment never ends: close it with `-->`";
        self.parsed
            .findings
            .push(Finding::new(Code::UnreadableLine, opener, message));
        self.parsed.rules.unread.push(opener);
    }

    /// Keeps a comment for the formatter, and notes that it is not part of the format.
    fn record_comment(&mut self, place: Place) {
        let comment = place.span.of(self.text);
        let first_line_length = comment.find(['\r', '\n']).unwrap_or(comment.len());
        let first_line = Place {
            line: place.line,
            span: Span::new(place.span.start, place.span.start + first_line_length),
        };
        let message =
            "ignored here, but the format has no comments and other readers may refuse it";
        let mut finding = Finding::new(Code::Comment, first_line, message);

        // Making a fix scans the whole line, which would be quadratic on a line of thousands of comments.
        let is_first_on_line = self
            .parsed
            .findings
            .last()
            .is_none_or(|latest| latest.line != place.line);
        if is_first_on_line {
            finding = finding.with_fix(Fix::remove(
                self.text,
                place.span,
                "remove the comment",
                Safety::Safe,
            ));
        }
        self.parsed.findings.push(finding);
        self.parsed.marks.push(Mark {
            place,
            syntax: Syntax::Comment,
        });

        let with_line_feeds = comment.replace("\r\n", "\n").replace('\r', "\n");
        self.parsed.rules.comments.push((place, with_line_feeds));
    }
}

/// Turns a byte of a comment into a space. Line breaks stay, so that line numbers still hold.
fn mask_byte(byte: u8) -> char {
    match byte {
        b'\r' | b'\n' => char::from(byte),
        _ => ' ',
    }
}
