//! Finds rules that are used with Luau's own `and`, `or`, `not`, `if` and comparisons.
//!
//! Luau lets no object define these, and takes every rule for true. So `is.visible and is.crease`
//! would be `is.crease`, in silence. The text is searched for them before it runs.

use std::collections::HashMap;

use crate::error::{COMPARISON, Result, at_line, fault};

/// The globals that a rule's expression starts with.
const TABLES: [&str; 2] = ["is", "its"];
const FUNCTIONS: [&str; 4] = ["all", "any", "none", "rule"];
/// Deeper brackets than this are not followed, which keeps the search linear.
const LONGEST_RULE: usize = 512;

/// A word, a number, a whole string or an operator, with its line.
type Token<'a> = (&'a str, usize);

pub(super) fn check(source: &str) -> Result<()> {
    let tokens = tokens(source);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.0);
    // How often each name is given a value or declared. A name is followed only if that is once.
    let mut bindings: HashMap<&str, usize> = HashMap::new();
    let mut is_declaring = false;
    for (index, &(word, _)) in tokens.iter().enumerate() {
        let (before, after) = (text(index.wrapping_sub(1)), text(index + 1));
        is_declaring = matches!(word, "local" | "function" | "for")
            || is_declaring && !matches!(word, "=" | ")" | "in");
        if (is_declaring || after == "=") && before != "." {
            *bindings.entry(word).or_default() += 1;
        }
    }
    let mut rule_names = Vec::new();
    for (start, &(word, line)) in tokens.iter().enumerate() {
        let is_global = !bindings.contains_key(word)
            && (TABLES.contains(&word) && text(start + 1) == "."
                || FUNCTIONS.contains(&word) && text(start + 1) == "(");
        if !(is_global || rule_names.contains(&word))
            || matches!(text(start.wrapping_sub(1)), "." | ":")
        {
            continue;
        }
        let (mut first, mut past) = (start, end_of_suffixes(&tokens, start + 1));
        let is_callee = |word: &str| word.ends_with([')', ']']) || is_name(word);
        while text(first.wrapping_sub(1)) == "("
            && text(past) == ")"
            && !is_callee(text(first.wrapping_sub(2)))
        {
            (first, past) = (first - 1, end_of_suffixes(&tokens, past + 1));
        }
        let (before, after) = (text(first.wrapping_sub(1)), text(past));
        let name = text(first.wrapping_sub(2));
        if before == "="
            && text(first.wrapping_sub(3)) == "local"
            && bindings.get(name) == Some(&1)
            && rule_names.len() < 256
        {
            rule_names.push(name);
        }
        if let Some(advice) = advice(before, after) {
            return fault(advice).map_err(|error| at_line(error, line));
        }
    }
    Ok(())
}

/// What to write, if a rule between these two tokens is a mistake.
fn advice(before: &str, after: &str) -> Option<&'static str> {
    let either = |operators: &[&str]| operators.contains(&before) || operators.contains(&after);
    Some(match (before, after) {
        _ if either(&["<", ">", "<=", ">="]) => COMPARISON,
        _ if either(&["==", "~="]) => {
            "a rule cannot be compared with == or ~=; write its.pass:equals(2) or none(its.pass:equals(2))"
        }
        ("not", _) => "`not` does not work on a rule; write none(is.outline)",
        (_, "and") => "`and` does not join rules; write all(is.visible, is.crease)",
        // In `switch and a or b` the switch chooses between two rules.
        (_, "or") if before != "and" => {
            "`or` does not join rules; write any(is.contour, is.crease)"
        }
        ("if" | "elseif" | "while", "then" | "do") => {
            "`if` cannot ask a rule, which has a value for each stroke; write when(rule, shader), or :select(rule)"
        }
        _ => return None,
    })
}

fn is_name(word: &str) -> bool {
    const KEYWORDS: [&str; 10] = [
        "and", "or", "not", "if", "elseif", "then", "else", "while", "return", "until",
    ];
    word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !KEYWORDS.contains(&word)
}

/// The index after the fields, methods and calls that start at `index`.
fn end_of_suffixes(tokens: &[Token], mut index: usize) -> usize {
    let (limit, mut depth) = (tokens.len().min(index + LONGEST_RULE), 0);
    while index < limit {
        match tokens[index].0 {
            "(" => depth += 1,
            ")" if depth > 0 => depth -= 1,
            "." | ":" if depth == 0 => index += 1,
            _ if depth == 0 => return index,
            _ => {}
        }
        index += 1;
    }
    tokens.len()
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), source, 1);
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let comment = rest.strip_prefix("--");
        let length = if let Some(comment) = comment {
            2 + long_string(comment).unwrap_or_else(|| comment.find('\n').unwrap_or(comment.len()))
        } else if let '"' | '\'' | '`' = first {
            let mut is_escaped = false;
            let closes = |c: char| {
                let closes = !is_escaped && c == first;
                is_escaped = !is_escaped && c == '\\';
                closes
            };
            rest[1..].find(closes).map_or(rest.len(), |end| end + 2)
        } else if is_word(first) {
            rest.find(|c| !is_word(c)).unwrap_or(rest.len())
        } else if ["==", "~=", "<=", ">=", "..", "::", "->"]
            .iter()
            .any(|pair| rest.starts_with(pair))
        {
            2
        } else {
            long_string(rest).unwrap_or(first.len_utf8())
        };
        let token;
        (token, rest) = rest.split_at(length);
        if comment.is_none() && !first.is_whitespace() {
            tokens.push((token, line));
        }
        line += token.matches('\n').count();
    }
    tokens
}

/// The length of the string in double brackets that `text` starts with, if it does.
fn long_string(text: &str) -> Option<usize> {
    let inner = text.strip_prefix('[')?;
    let level = inner.len() - inner.trim_start_matches('=').len();
    let body = inner[level..].strip_prefix('[')?;
    let close = format!("]{}]", "=".repeat(level));
    Some(
        body.find(&close)
            .map_or(text.len(), |end| end + 2 * close.len()),
    )
}
