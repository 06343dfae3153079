//! HTML comments, which Markdown hides and the format does not have.

use std::borrow::Cow;

use super::{Mark, Parser, Syntax, token};
use crate::base::{Code, Finding, Fix, Place, Safety, Span};

impl<'a> Parser<'a> {
    /// The text with each comment blanked out, byte for byte, so that spans still hold.
    pub(super) fn mask_comments(&mut self) -> Cow<'a, str> {
        let text = self.text;
        if !text.contains("<!--") {
            return text.into();
        }
        let starts: Vec<usize> = token::lines(text).map(|line| line.start).collect();
        let place = |span: Span| Place {
            line: starts.partition_point(|start| *start <= span.start),
            span,
        };
        let mut masked = String::with_capacity(text.len());
        while let Some((before, rest)) = Span::new(masked.len(), text.len())
            .of(text)
            .split_once("<!--")
        {
            masked.push_str(before);
            let start = masked.len();
            let Some(length) = rest.find("-->") else {
                let place = place(Span::new(start, start + 4));
                self.out.findings.push(Finding::new(
                    Code::UnreadableLine,
                    place,
                    "this comment never ends: close it with `-->`",
                ));
                self.out.rules.unread.push(place);
                break;
            };
            let span = Span::new(start, start + length + "<!---->".len());
            masked.extend(span.of(text).bytes().map(|b| {
                if matches!(b, b'\r' | b'\n') {
                    char::from(b)
                } else {
                    ' '
                }
            }));

            let first_line = Span::new(
                start,
                start + span.of(text).find(['\r', '\n']).unwrap_or(span.end - start),
            );
            let message =
                "ignored here, but the format has no comments and other readers may refuse it";
            // Finding a comment's line is linear in that line, and one line may hold thousands.
            let fix = (self
                .out
                .findings
                .last()
                .is_none_or(|last| last.line != place(span).line))
            .then(|| Fix::remove(text, span, "remove the comment", Safety::Safe));
            self.out
                .findings
                .push(Finding::new(Code::Comment, place(first_line), message).with_fix(fix));
            self.out.marks.push(Mark {
                place: place(span),
                syntax: Syntax::Comment,
            });
            self.out.rules.comments.push((
                place(span),
                span.of(text).replace("\r\n", "\n").replace('\r', "\n"),
            ));
        }
        masked.push_str(Span::new(masked.len(), text.len()).of(text));
        masked.into()
    }
}
