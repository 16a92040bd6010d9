//! Parses a file, unless it nests too deep for what walks its tree.

use std::sync::Arc;

use ruff_python_ast::ModModule;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer, parse_module};
use willjoin_model::{Remark, SourceFile, Span, limits};

/// Each operator, attribute or call of a chain is one more level of the tree.
const MOST_LINKS: usize = 500;
/// A script may be added up line by line, and the parser does not recurse on a sum.
const SUMMANDS_PER_LINK: usize = 8;

pub fn parse(file: &Arc<SourceFile>) -> Result<ModModule, Remark> {
    if let Some(clause) = excess(&file.text) {
        return Err(Remark::about_file(&file.path, &clause));
    }
    match parse_module(&file.text) {
        Ok(parsed) => Ok(parsed.into_syntax()),
        Err(error) => {
            let at = usize::from(error.location.start());
            let clause = match file.text.get(at..).is_some_and(|rest| rest.starts_with('\u{a0}')) {
                true => {
                    " cannot be parsed: it has a no-break space where Python takes only a plain one"
                        .to_owned()
                }
                false => format!(" cannot be parsed: {}", error.error),
            };
            Err(Remark::naming_file("", Span::new(file, at..at), &clause))
        }
    }
}

/// The limit that the source is past, if any.
fn excess(source: &str) -> Option<String> {
    let mut tokens = lexer::lex(source, Mode::Module);
    let mut indents = 0usize;
    // For the statement and for each open bracket, the weight of its present chain.
    let mut chains = vec![0];
    // The commas between a lambda's parameters do not end a chain.
    let mut open_lambdas = 0usize;
    let mut previous = TokenKind::Newline;
    loop {
        let token = tokens.next_token();
        if token.is_trivia() {
            continue;
        }
        let follows_value = matches!(
            std::mem::replace(&mut previous, token),
            TokenKind::Name | TokenKind::String | TokenKind::FStringEnd | TokenKind::Rpar
        );
        let chain = chains.last_mut()?;
        match token {
            TokenKind::EndOfFile => return None,
            TokenKind::Indent => indents += 1,
            TokenKind::Dedent => indents = indents.saturating_sub(1),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                *chain += SUMMANDS_PER_LINK * usize::from(token != TokenKind::Lbrace);
                chains.push(0);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                chains.truncate((chains.len() - 1).max(1))
            }
            TokenKind::Lambda => {
                (*chain, open_lambdas) = (*chain + SUMMANDS_PER_LINK, open_lambdas + 1)
            }
            TokenKind::Colon => open_lambdas = open_lambdas.saturating_sub(1),
            TokenKind::Comma if open_lambdas > 0 => {}
            TokenKind::Comma | TokenKind::Semi | TokenKind::Newline => *chain = 0,
            TokenKind::Plus if follows_value => *chain += 1,
            _ => {
                *chain += SUMMANDS_PER_LINK * usize::from(token.is_operator() || token.is_keyword())
            }
        }
        if indents + chains.len() > limits::NESTING + 1 {
            return Some(format!("nests past the limit of {} levels", limits::NESTING));
        }
        if chains.iter().sum::<usize>() > MOST_LINKS * SUMMANDS_PER_LINK {
            return Some(format!("has an expression past the limit of {MOST_LINKS} operators"));
        }
    }
}
