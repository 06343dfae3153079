//! From tokens to the shape of a script: what runs for sure, what may, and what feeds what.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tree_sitter::{Node, Parser};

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

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Where the grammar is broken, the error holds each command by itself.
pub fn shape(tokens: &[Token]) -> Result<Shape<'_>, Shape<'_>> {
    let is_syntax = |token: &Token| matches!(token, Token::Syntax(..));
    // Most calls are one command, and need no parser.
    if !tokens.iter().any(is_syntax) {
        return Ok(Shape::Command(tokens.iter().collect()));
    }
    let (mut outline, mut walk, mut closes_group) = (String::new(), Walk::default(), false);
    for token in tokens {
        // A group's redirections touch their files whichever command in it they serve, so they count as one more.
        if closes_group && matches!(token, Token::Redirection(..)) {
            outline += "&& ";
        }
        closes_group = matches!(token, Token::Syntax(")" | "}" | "fi" | "done" | "esac", _));
        walk.tokens.insert(outline.len(), token);
        outline += match token {
            Token::Syntax("|&", _) => "|",
            Token::Syntax(";&" | ";;&", _) => ";;",
            Token::Syntax(text, _) => text,
            Token::Word(_) | Token::Redirection(..) => "w",
        };
        outline.push(' ');
    }
    let tree = PARSER.with_borrow_mut(|parser| {
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()?;
        parser.parse(&outline, None)
    });
    let root = tree
        .as_ref()
        .map(tree_sitter::Tree::root_node)
        .filter(|root| !root.has_error());
    match root
        .and_then(|root| walk.shape(root, 0))
        .filter(|_| walk.tokens.values().all(|token| is_syntax(token)))
    {
        Some(shape) => Ok(shape),
        None => Err(Shape::Sequence(
            tokens
                .split(is_syntax)
                .map(|run| Shape::Maybe(Shape::Command(run.iter().collect()).into()))
                .collect(),
        )),
    }
}

/// Takes each word out as it is used, so that one that the tree left out is noticed.
#[derive(Default)]
struct Walk<'a> {
    /// By where each starts in the outline.
    tokens: BTreeMap<usize, &'a Token>,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

impl<'a> Walk<'a> {
    fn take(&mut self, node: Node<'_>) -> Vec<&'a Token> {
        self.tokens
            .extract_if(node.byte_range(), |_, _| true)
            .map(|(_, token)| token)
            .collect()
    }

    fn words(&mut self, nodes: &[Node<'_>]) -> Option<Vec<&'a Word>> {
        let word = |token: &'a Token| {
            if let Token::Word(word) = token {
                Some(word)
            } else {
                None
            }
        };
        nodes
            .iter()
            .flat_map(|node| self.take(*node))
            .map(word)
            .collect()
    }

    /// None for anything that is not known to be understood.
    fn shape(&mut self, node: Node<'_>, depth: usize) -> Option<Shape<'a>> {
        (depth <= MAX_NESTING * 2).then_some(())?;
        let (words, parts): (Vec<_>, Vec<_>) = children(node).into_iter().partition(|child| {
            ["word", "variable_name", "extglob_pattern"].contains(&child.kind())
        });
        Some(match node.kind() {
            "command" => {
                // The parser now and then reads on past the end of a line.
                let tokens = self.take(node);
                let lines = tokens.split(|token| matches!(token, Token::Syntax("\n", _)));
                let command = |run: &[&'a Token]| {
                    run.iter()
                        .all(|token| !matches!(token, Token::Syntax(..)))
                        .then(|| Shape::Command(run.to_vec()))
                };
                let mut commands: Vec<_> = lines.map(command).collect::<Option<_>>()?;
                if commands.len() == 1 {
                    commands.pop()?
                } else {
                    Shape::Sequence(commands)
                }
            }
            "list" => {
                // A chain nests to the left, as deep as it is long.
                let (mut left, mut links) = (node, Vec::new());
                while let ("list", [first, operator, second]) =
                    (left.kind(), children(left).as_slice())
                {
                    links.push((operator.kind(), *second));
                    left = *first;
                }
                (left.kind() != "list").then_some(())?;
                let (mut chains, mut chain) = (Vec::new(), vec![self.shape(left, depth)?]);
                for (operator, link) in links.into_iter().rev() {
                    let link = self.shape(link, depth)?;
                    if operator == "||" {
                        chains.push(Shape::Chain(std::mem::replace(
                            &mut chain,
                            vec![Shape::Maybe(link.into())],
                        )));
                    } else {
                        chain.push(link);
                    }
                }
                chains.push(Shape::Chain(chain));
                Shape::Sequence(chains)
            }
            "pipeline" => Shape::Pipeline(self.all(&parts, depth)?),
            "program" | "compound_statement" | "do_group" => {
                Shape::Sequence(self.all(&parts, depth)?)
            }
            "subshell" => Shape::Subshell(Shape::Sequence(self.all(&parts, depth)?).into()),
            "for_statement" | "while_statement" => Shape::Loop(
                self.words(&words)?,
                Shape::Sequence(self.all(&parts, depth)?).into(),
            ),
            "if_statement"
            | "elif_clause"
            | "else_clause"
            | "case_statement"
            | "case_item"
            | "function_definition" => {
                let looked_at = Shape::Words(self.words(&words)?);
                let branches = self
                    .all(&parts, depth)?
                    .into_iter()
                    .map(|branch| Shape::Maybe(branch.into()));
                Shape::Sequence([looked_at].into_iter().chain(branches).collect())
            }
            _ => return None,
        })
    }

    fn all(&mut self, nodes: &[Node<'_>], depth: usize) -> Option<Vec<Shape<'a>>> {
        let mut shapes = Vec::new();
        for node in nodes {
            if node.is_named() {
                shapes.push(self.shape(*node, depth + 1)?);
            } else if let Some(Token::Syntax("&", span)) = self.tokens.get(&node.start_byte()) {
                let last = shapes.pop()?;
                shapes.push(Shape::Background(last.into(), *span));
            }
        }
        Some(shapes)
    }
}
