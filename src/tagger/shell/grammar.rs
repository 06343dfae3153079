//! From tokens to the shape of a script: what runs for sure, what may, and what feeds what.
//!
//! The parser is given an outline of the script, in which every word is `w`, so no text of the call can upset it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lexer::{MAX_NESTING, Token, Word};
use crate::base::Span;

#[derive(Debug)]
pub enum Shape<'a> {
    /// Words and redirections.
    Command(Vec<&'a Token>),
    Sequence(Vec<Shape<'a>>),
    /// Joined by `&&`.
    Chain(Vec<Shape<'a>>),
    Pipeline(Vec<Shape<'a>>),
    Subshell(Box<Shape<'a>>),
    /// A branch, or a function's body.
    Maybe(Box<Shape<'a>>),
    /// With the words that `for` gives: its variable's name first.
    Loop(Vec<&'a Word>, Box<Shape<'a>>),
    /// With the span of the `&`.
    Background(Box<Shape<'a>>, Span),
    /// Expanded, but not run: what `case` looks at.
    Words(Vec<&'a Word>),
}

/// One level of a script is about two levels of its tree.
const MAX_TREE_DEPTH: usize = MAX_NESTING * 2;
/// The parser's time and memory grow with the square of a pipeline's length.
const MAX_STAGES: usize = 64;
const WORD_NODES: &[&str] = &["word", "variable_name", "extglob_pattern"];

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Where the grammar is broken, the error holds each command by itself.
pub fn shape(tokens: &[Token]) -> Result<Shape<'_>, Shape<'_>> {
    // Most calls are one command, and need no parser.
    if !tokens.iter().any(is_syntax) {
        return Ok(Shape::Command(tokens.iter().collect()));
    }
    parsed_shape(tokens).ok_or_else(|| each_command(tokens))
}

fn parsed_shape(tokens: &[Token]) -> Option<Shape<'_>> {
    if longest_pipeline(tokens) > MAX_STAGES {
        return None;
    }
    let mut outline = Outline::of(tokens);
    let tree = parse(&outline.text)?;
    let shape = outline.shape(tree.root_node(), 0)?;
    // A word that the tree left out could be a command that we would never see.
    outline.unused.into_values().all(is_syntax).then_some(shape)
}

fn each_command(tokens: &[Token]) -> Shape<'_> {
    let commands = tokens
        .split(is_syntax)
        .map(|run| Shape::Command(run.iter().collect()));
    Shape::Sequence(commands.map(maybe).collect())
}

/// In stages. A stage may be a group, whose own line breaks do not end the pipeline around it.
fn longest_pipeline(tokens: &[Token]) -> usize {
    let mut longest = 1;
    let mut stages = 1;
    let mut outer_stages = Vec::new();
    let mut follows_pipe = false;
    for token in tokens {
        let Token::Syntax(syntax, _) = token else {
            follows_pipe = false;
            continue;
        };
        match *syntax {
            "\n" if follows_pipe => continue,
            "|" | "|&" => stages += 1,
            "(" | "{" | "if" | "for" | "select" | "while" | "until" | "case" => {
                outer_stages.push((*syntax, std::mem::replace(&mut stages, 1)));
            }
            // The end of a pattern.
            ")" if matches!(outer_stages.last(), Some(("case", _))) => stages = 1,
            ")" | "}" | "fi" | "done" | "esac" => {
                if let Some((_, outer)) = outer_stages.pop() {
                    stages = outer;
                }
            }
            _ => stages = 1,
        }
        follows_pipe = matches!(*syntax, "|" | "|&");
        longest = longest.max(stages);
    }
    longest
}

/// None if the outline has a syntax error.
fn parse(outline: &str) -> Option<Tree> {
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also drops what is left of a parse that was stopped.
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()?;
        parser.parse_with_options(
            &mut |offset, _| outline.as_bytes().get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut stop_at_error)),
        )
    })?;
    (!tree.root_node().has_error()).then_some(tree)
}

/// Recovering from many errors is slow, and such a tree is of no use.
fn stop_at_error(state: &ParseState) -> ControlFlow<()> {
    if state.has_error() {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

fn is_syntax(token: &Token) -> bool {
    matches!(token, Token::Syntax(..))
}

fn maybe(shape: Shape<'_>) -> Shape<'_> {
    Shape::Maybe(shape.into())
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The text that the parser reads, and the way back from its tree to the tokens.
struct Outline<'a> {
    text: String,
    /// By where each starts in the text. A token is taken out as it is used.
    unused: BTreeMap<usize, &'a Token>,
}

impl<'a> Outline<'a> {
    fn of(tokens: &'a [Token]) -> Self {
        let mut text = String::new();
        let mut unused = BTreeMap::new();
        let mut follows_group = false;
        for token in tokens {
            // A group's redirections touch their files whichever command in it they serve, so they count as one more.
            if follows_group && matches!(token, Token::Redirection(..)) {
                text.push_str("&& ");
            }
            follows_group = matches!(token, Token::Syntax(")" | "}" | "fi" | "done" | "esac", _));
            unused.insert(text.len(), token);
            text.push_str(match token {
                Token::Syntax("|&", _) => "|",
                Token::Syntax(";&" | ";;&", _) => ";;",
                Token::Syntax(syntax, _) => syntax,
                Token::Word(_) | Token::Redirection(..) => "w",
            });
            text.push(' ');
        }
        Self { text, unused }
    }

    /// None for anything that is not known to be understood.
    fn shape(&mut self, node: Node<'_>, depth: usize) -> Option<Shape<'a>> {
        // A deeper tree could overflow the stack.
        if depth > MAX_TREE_DEPTH {
            return None;
        }
        let shape = match node.kind() {
            "command" => self.command(node)?,
            "list" => self.list(node, depth)?,
            "pipeline" => Shape::Pipeline(self.parts(node, depth)?),
            "program" | "compound_statement" | "do_group" => {
                Shape::Sequence(self.parts(node, depth)?)
            }
            "subshell" => Shape::Subshell(Shape::Sequence(self.parts(node, depth)?).into()),
            "for_statement" | "while_statement" => Shape::Loop(
                self.words(node)?,
                Shape::Sequence(self.parts(node, depth)?).into(),
            ),
            "if_statement"
            | "elif_clause"
            | "else_clause"
            | "case_statement"
            | "case_item"
            | "function_definition" => {
                let mut steps = vec![Shape::Words(self.words(node)?)];
                steps.extend(self.parts(node, depth)?.into_iter().map(maybe));
                Shape::Sequence(steps)
            }
            _ => return None,
        };
        Some(shape)
    }

    fn command(&mut self, node: Node<'_>) -> Option<Shape<'a>> {
        let tokens = self.take(node);
        let mut commands = Vec::new();
        // The parser now and then reads on past the end of a line.
        for line in tokens.split(|token| matches!(token, Token::Syntax("\n", _))) {
            if line.iter().copied().any(is_syntax) {
                return None;
            }
            commands.push(Shape::Command(line.to_vec()));
        }
        if commands.len() == 1 {
            commands.pop()
        } else {
            Some(Shape::Sequence(commands))
        }
    }

    /// Commands joined by `&&` and `||`. Each `||` starts a new chain, whose first link may be skipped.
    fn list(&mut self, node: Node<'_>, depth: usize) -> Option<Shape<'a>> {
        // A list nests to the left, as deep as it is long, so it is unwound without recursion.
        let mut first = node;
        let mut links = Vec::new();
        while first.kind() == "list" {
            let [left, operator, right] = children(first).try_into().ok()?;
            links.push((operator.kind(), right));
            first = left;
        }
        let mut chains = Vec::new();
        let mut chain = vec![self.shape(first, depth)?];
        for (operator, link) in links.into_iter().rev() {
            let link = self.shape(link, depth)?;
            if operator == "||" {
                chains.push(Shape::Chain(chain));
                chain = vec![maybe(link)];
            } else {
                chain.push(link);
            }
        }
        chains.push(Shape::Chain(chain));
        Some(Shape::Sequence(chains))
    }

    /// The commands and groups directly under a node.
    fn parts(&mut self, node: Node<'_>, depth: usize) -> Option<Vec<Shape<'a>>> {
        let mut shapes = Vec::new();
        for child in children(node) {
            if WORD_NODES.contains(&child.kind()) {
                continue;
            }
            if child.is_named() {
                shapes.push(self.shape(child, depth + 1)?);
            } else if let Some(Token::Syntax("&", span)) = self.unused.get(&child.start_byte()) {
                let last = shapes.pop()?;
                shapes.push(Shape::Background(last.into(), *span));
            }
        }
        Some(shapes)
    }

    /// The words directly under a node. None if one of them is a redirection, which has no place there.
    fn words(&mut self, node: Node<'_>) -> Option<Vec<&'a Word>> {
        let mut words = Vec::new();
        for child in children(node) {
            if !WORD_NODES.contains(&child.kind()) {
                continue;
            }
            for token in self.take(child) {
                let Token::Word(word) = token else {
                    return None;
                };
                words.push(word);
            }
        }
        Some(words)
    }

    fn take(&mut self, node: Node<'_>) -> Vec<&'a Token> {
        let taken = self.unused.extract_if(node.byte_range(), |_, _| true);
        taken.map(|(_, token)| token).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::tagger::tests::earned_by;

    #[test]
    fn a_pipeline_past_the_limit_is_unsure_and_its_commands_still_count() {
        assert_eq!(earned_by(&format!("{}rm a", "ls | ".repeat(63))), "delete");
        for stage in ["ls | ", "ls |\n", "{ ls; } | "] {
            assert_eq!(
                earned_by(&format!("{}rm a", stage.repeat(64))),
                "delete unsure"
            );
        }
        assert_eq!(earned_by(&"ls | wc\n".repeat(200)), "");
    }

    #[test]
    fn a_long_chain_is_read_to_its_end() {
        assert_eq!(
            earned_by(&format!("{}rm a", "ls && ".repeat(2000))),
            "delete"
        );
    }

    #[test]
    fn zz_measure() {
        let pipes = format!("{}a\n", "a|".repeat(63));
        let mut out = String::new();
        for unit in [
            "1",
            "1 ",
            "((",
            "$((",
            "a|",
            "a&&",
            "a||",
            "a;",
            "a\n",
            "a <<E ",
            "a <<E;",
            "a <<E\nE\n",
            ") ",
            "{ ",
            "if a;",
            "a&",
            "fi;",
            "a() ",
            &pipes,
            "a|a&&",
            "a|a\n",
        ] {
            for size in [32 << 10, 128 << 10] {
                let text = format!("{}a", unit.repeat(size / unit.len()));
                let start = std::time::Instant::now();
                let (tokens, _) = super::super::lexer::lex(&text, 0);
                let ok = super::shape(&tokens).is_ok();
                out += &format!(
                    "{:?} {size} {ok} {:?}; ",
                    unit.get(..8).unwrap_or(unit),
                    start.elapsed()
                );
            }
            out += "\n";
            std::fs::write("/tmp/f-measure.txt", &out).unwrap();
        }
    }
}
