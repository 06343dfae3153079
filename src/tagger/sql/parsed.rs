//! Judges a statement by its syntax tree. Each function gives None for what it does not understand.

use sqlparser::ast::{Query, SetExpr, Statement, Update};
use sqlparser::dialect::Dialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use crate::tagger::effect::StatementKind;

/// `1 + 1 + …` makes a tree as deep as it is long, and dropping that tree recurses.
const MAX_TOKENS: usize = 256;
/// The parser's frames are large, and it backtracks at each level.
const MAX_RECURSION: usize = 8;
/// Conditions that choose every row.
const ALWAYS_TRUE: &[&str] = &["true", "1", "1 = 1"];

pub fn kind_of(tokens: Vec<Token>, dialect: &dyn Dialect) -> Option<StatementKind> {
    if tokens.len() > MAX_TOKENS {
        return None;
    }
    let mut parser = Parser::new(dialect)
        .with_recursion_limit(MAX_RECURSION)
        .with_tokens(tokens);
    let statement = parser.parse_statement().ok()?;
    // What the parser left over could be another statement.
    if parser.peek_token().token != Token::EOF {
        return None;
    }
    kind_of_statement(&statement)
}

fn kind_of_statement(statement: &Statement) -> Option<StatementKind> {
    match statement {
        Statement::Delete(_) | Statement::Drop { .. } | Statement::Truncate(_) => {
            Some(StatementKind::Destroys)
        }
        Statement::Update(update) if changes_every_row(update) => Some(StatementKind::Destroys),
        Statement::Update(_) => Some(StatementKind::Writes),
        Statement::Query(query) => kind_of_query(query),
        // Only `ANALYZE`, which may also stand among the options, runs the statement.
        Statement::Explain {
            analyze: false,
            options: None,
            ..
        } => Some(StatementKind::Reads),
        Statement::Explain { statement, .. } => kind_of_statement(statement),
        _ => None,
    }
}

fn changes_every_row(update: &Update) -> bool {
    match &update.selection {
        Some(condition) => ALWAYS_TRUE.contains(&condition.to_string().as_str()),
        None => true,
    }
}

fn kind_of_query(query: &Query) -> Option<StatementKind> {
    let mut kind = match query.body.as_ref() {
        SetExpr::Select(select) if select.into.is_some() => StatementKind::Writes,
        // `SELECT setval(…)` has no table, and its words say more than its tree.
        SetExpr::Select(select) if !select.from.is_empty() => StatementKind::Reads,
        SetExpr::Query(inner) => kind_of_query(inner)?,
        SetExpr::Update(statement) | SetExpr::Delete(statement) => kind_of_statement(statement)?,
        _ => return None,
    };
    for table in query.with.iter().flat_map(|with| &with.cte_tables) {
        kind = kind.max(kind_of_query(&table.query)?);
    }
    Some(kind)
}
