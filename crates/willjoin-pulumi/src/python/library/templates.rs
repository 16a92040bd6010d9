//! `textwrap` and `string.Template`.

use willjoin_model::Text;

use crate::machine::{Datum, Is};
use crate::python::{Arguments, Code, Machine};

/// The blanks that all lines which hold anything start with.
fn common_margin(shape: &str) -> &str {
    let filled = shape.split('\n').filter(|line| !line.trim_matches([' ', '\t']).is_empty());
    let margins =
        filled.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let shared =
        margins.reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count()]);
    shared.unwrap_or_default()
}

/// The name after a `$`, and the length that it is written in.
fn placeholder(after: &str) -> Option<(&str, usize)> {
    let is_braced = after.starts_with('{');
    let inner = &after[usize::from(is_braced)..];
    let rest = inner.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &inner[..inner.len() - rest.len()];
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit());
    (is_name && (!is_braced || rest.starts_with('}')))
        .then_some((name, name.len() + 2 * usize::from(is_braced)))
}

impl Machine<'_> {
    pub(super) fn template_function(&mut self, path: &str, arguments: &Arguments) -> Option<Datum> {
        let Is::String(text) = arguments.get(0, "text").is else { return None };
        if path == "string.Template" {
            return Some(self.allocate_code(Code::Template(text)));
        }
        self.affords(text.shape().matches('\n').count().saturating_mul(256)).then_some(())?;
        let mut parts = Vec::new();
        if path == "textwrap.dedent" {
            // A hole that is several lines may have a smaller margin, and then nothing is taken off.
            (!text.may_hide_text()).then_some(())?;
            let margin = common_margin(text.shape()).len();
            for line in text.shape().split_inclusive('\n') {
                let content = line.trim_start_matches([' ', '\t']);
                parts.push(text.narrow(if matches!(content, "" | "\n") {
                    content
                } else {
                    &line[margin..]
                }));
            }
        } else {
            let Is::String(prefix) = arguments.get(1, "prefix").is else { return None };
            (arguments.get(2, "predicate").is_undefined() && !text.may_hide_text()).then_some(())?;
            for line in text.lines() {
                parts.extend((!line.shape().trim().is_empty()).then(|| prefix.clone()));
                parts.push(line);
            }
        }
        Some(self.joined(parts, &Text::default()))
    }

    pub(super) fn template_method(
        &mut self,
        template: &Text,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Datum> {
        let is_safe = name == "safe_substitute";
        (is_safe || name == "substitute").then_some(())?;
        let (mut parts, mut rest) = (Vec::new(), template.shape());
        while let Some((before, after)) = rest.split_once('$') {
            self.affords(256).then_some(())?;
            let (name, length) = placeholder(after).unwrap_or_default();
            let mut value = if name.is_empty() { Datum::default() } else { arguments.named(name) };
            if value.is_undefined() && !name.is_empty() {
                value = self.entry(&arguments.first(), &name.into());
            }
            if value.is_undefined() {
                let is_doubled = after.starts_with('$');
                (is_safe || is_doubled).then_some(())?;
                parts.push(template.narrow(&rest[..=before.len()]));
                rest = &after[usize::from(is_doubled)..];
            } else {
                parts.extend([template.narrow(before), self.text(&value)]);
                rest = &after[length..];
            }
        }
        parts.push(template.narrow(rest));
        Some(self.joined(parts, &Text::default()))
    }
}
