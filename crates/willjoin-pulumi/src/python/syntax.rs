//! Parses a file, unless it nests too deep for what walks its tree.

use std::sync::Arc;

use ruff_python_ast::ModModule;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer, parse_module};
use willjoin_model::{Remark, SourceFile, Span, limits};

/// Each operator, attribute or call of a chain is one more level of the tree.
const MOST_LINKS: usize = 500;

pub fn parse(file: &Arc<SourceFile>) -> Result<ModModule, Remark> {
    if let Some(clause) = excess(&file.text) {
        return Err(Remark::about_file(&file.path, &clause));
    }
    match parse_module(&file.text) {
        Ok(parsed) => Ok(parsed.into_syntax()),
        Err(error) => {
            let at = usize::from(error.location.start());
            let clause = format!(" cannot be parsed: {}", error.error);
            Err(Remark::naming_file("", Span::new(file, at..at), &clause))
        }
    }
}

/// The limit that the source is past, if any.
fn excess(source: &str) -> Option<String> {
    let mut tokens = lexer::lex(source, Mode::Module);
    let mut indents = 0usize;
    // For the statement and for each open bracket, the links of its present chain.
    let mut chains = vec![0];
    // The commas between a lambda's parameters do not end a chain.
    let mut open_lambdas = 0usize;
    loop {
        let token = tokens.next_token();
        let chain = chains.last_mut()?;
        match token {
            TokenKind::EndOfFile => return None,
            TokenKind::Indent => indents += 1,
            TokenKind::Dedent => indents = indents.saturating_sub(1),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                *chain += usize::from(token != TokenKind::Lbrace);
                chains.push(0);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                chains.truncate((chains.len() - 1).max(1))
            }
            TokenKind::Lambda => (*chain, open_lambdas) = (*chain + 1, open_lambdas + 1),
            TokenKind::Colon => open_lambdas = open_lambdas.saturating_sub(1),
            TokenKind::Comma if open_lambdas > 0 => {}
            TokenKind::Comma | TokenKind::Semi | TokenKind::Newline => *chain = 0,
            _ => *chain += usize::from(token.is_operator() || token.is_keyword()),
        }
        if indents + chains.len() > limits::NESTING + 1 {
            return Some(format!("nests past the limit of {} levels", limits::NESTING));
        }
        if chains.iter().sum::<usize>() > MOST_LINKS {
            return Some(format!("has an expression past the limit of {MOST_LINKS} operators"));
        }
    }
}
