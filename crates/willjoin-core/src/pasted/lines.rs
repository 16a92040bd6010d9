//! The lines of a pasted text, and what each looks like by itself.

use std::borrow::Cow;
use std::ops::Range;

use super::TextKind;
use crate::pattern::Pattern;

/// Browsers and chat programs put this where a space was.
pub const NO_BREAK_SPACE: char = '\u{a0}';
/// A line shows what it is by its start. A plan is one line of many megabytes.
const MOST_BYTES_LOOKED_AT: usize = 400;

static FENCE_LANGUAGE: Pattern = Pattern::new(
    r"^([\w+-]*\s*$|(?:hcl|terraform|tf|yaml|yml|bash|sh|shell|json|toml|ts|typescript|python) )",
);
static LOG: Pattern = Pattern::new(
    r#"(?i)^([╷│╵]|(error|warning|diagnostics|fatal)\b\s*([^=\s]|$)|\[ *\d+\.\d+\]|\w{3} +\d+ \d\d:\d\d|\d{4}[-/]\d\d[-/]\d\d|[EWIF]\d{4} \d|Cloud-init v|Traceback |at .*:\d+\)?$|\{"level"|\[[ℹ✖!✔]\]|[\w:]+ \([\w-]+\):$)"#,
);
static SENTENCE: Pattern = Pattern::new(
    r"^([A-Z]([a-z]*|[A-Z\d]+)('[a-z]+)?,? \S+( \S|[?:.!]$)|[A-Z][a-z]+[!.,:?]?$|[a-z']+( [\w',]+)+\?+$)",
);
static SMALL_WORD: Pattern =
    Pattern::new(r"^[a-zA-Z',. ]*\b(the|my|I|is|are|not|it|this|we|our|but)\b[a-zA-Z',.: ]*$");
static USER_DATA: Pattern = Pattern::new(
    r#"(?i)^(#!|#cloud-(config|boothook)|MIME-Version:|Content-Type: *multipart|<(powershell|script)>|apiVersion: *["']?node\.eks\.aws|kind: *NodeConfig|\[settings[.\]]|settings\.[\w.-]+\S* *=)"#,
);
static YAML_OBJECT: Pattern = Pattern::new(r"^(apiVersion|kind): ");
static TERRAFORM_BLOCK: Pattern = Pattern::new(
    r#"^((resource|data|module|variable|output|provider)(\s+"?[\w-]+"?){1,2}|locals|terraform|moved|import)\s*\{"#,
);
static HCL_ENTRY: Pattern = Pattern::new(
    r#"^(\{\s*($|[\w-]+\s*=)|"?[\w-]+"?\s*=\s*[{\[]|[\w-]+\s*:\s*\{\s*$|"?[\w-]+"?\s+=\s|[a-z]+_\w+=["<tf])"#,
);
static SCRIPT_CODE: Pattern = Pattern::new(
    r#"^(#!.*\b(ts-)?node\b|import (\*|\{|\w+ from)|["']use strict|export (const|default|function|async|class|interface|=)|(const|let|var) [\w{\[].*=|(async )?function \w|class \w+ extends|interface \w+ \{|(return |this\.\w+ = )?new (aws|eks|k8s)\.)"#,
);
static PYTHON_CODE: Pattern = Pattern::new(
    r"^(import [\w.]+( as \w+|(, *\w+)*)\s*(#|$)|from [\w.]+ import [\w(*]|(async )?def \w+\(|class \w+(\([\w., ]*\))?:$|(return |[\w.]+ *= *)?(aws\.\w+|eks|ec2|iam|pulumi(_\w+)?(\.[a-z]\w*)?)\.[A-Z]\w*\()",
);
static COMMAND: Pattern = Pattern::new(
    r"^(\w+=[^=]|/[\w/.-]+( |$)|(sudo|set|export|echo|cat|yum|dnf|apt-get|amazon-linux-extras|systemctl|sysctl|mount|mkdir|curl|wget|sed|chmod|modprobe|iptables|nodeadm|aws|rm|cp|if|for) )",
);
static HEREDOC: Pattern = Pattern::new(r#"(?:^|[^<])<<-?\s*\\?["']?([A-Za-z_][\w-]*)"#);

pub fn is_ellipsis(line: &str) -> bool {
    let inner = line.trim().trim_end_matches(',').trim_matches(['[', ']', '(', ')', '<', '>']);
    inner == "…" || (inner.len() >= 3 && inner.bytes().all(|byte| byte == b'.'))
}

/// A line, or the part of one on either side of a Markdown fence.
pub struct Line<'t> {
    /// With its line end.
    pub range: Range<usize>,
    /// Its start, without the space around it.
    pub text: Cow<'t, str>,
    /// In characters.
    pub indent: usize,
    pub is_fence: bool,
}

pub fn of(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    for whole in text[start..].split_inclusive('\n') {
        let end = start + whole.len();
        let is_comment = ["*", "//", "# "].iter().any(|mark| whole.trim_start().starts_with(mark));
        while let Some(fence) = first_fence(&text[start..end]).filter(|_| !is_comment) {
            let (before, after) = (start..start + fence.start, start + fence.end);
            let is_after_text = !text[before.clone()].trim().is_empty();
            if is_after_text {
                lines.push(Line::new(text, before.clone()));
            }
            let own_start = if is_after_text { before.end } else { before.start };
            start = after + FENCE_LANGUAGE.capture(&text[after..end]).map_or(0, str::len);
            lines.push(Line { is_fence: true, ..Line::new(text, own_start..start) });
        }
        if start < end {
            lines.push(Line::new(text, start..end));
        }
        start = end;
    }
    lines
}

fn first_fence(line: &str) -> Option<Range<usize>> {
    let (start, mark) = match line.find("```") {
        Some(start) => (start, '`'),
        None if line.starts_with("~~~") => (0, '~'),
        None => return None,
    };
    Some(start..line.len() - line[start..].trim_start_matches(mark).len())
}

impl<'t> Line<'t> {
    fn new(whole: &'t str, range: Range<usize>) -> Self {
        let line = &whole[range.clone()];
        let indent = line.chars().take_while(|c| c.is_whitespace()).count();
        let text = line.trim();
        let text = &text[..text.floor_char_boundary(MOST_BYTES_LOOKED_AT)];
        let text = match text.contains(NO_BREAK_SPACE) {
            true => text.replace(NO_BREAK_SPACE, " ").into(),
            false => text.into(),
        };
        Self { range, text, indent, is_fence: false }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// Blank lines, comments and their like tell no kind of code from another.
    pub fn says_nothing(&self) -> bool {
        let is_comment = ["#", "//", "/*", "*"].iter().any(|mark| self.text.starts_with(mark));
        self.is_blank()
            || self.text == "---"
            || is_ellipsis(&self.text)
            || (is_comment && self.starts_code().is_none())
    }

    pub fn is_log(&self) -> bool {
        LOG.matches(&self.text)
    }

    pub fn is_prose(&self) -> bool {
        let outside_spans: Vec<&str> = self.text.split('`').step_by(2).collect();
        let words = outside_spans.join("code");
        if words.contains(['=', '{', '}', '[', '$', '|', '<']) || words.contains(" : ") {
            return false;
        }
        let is_other_script = words.starts_with(|c: char| !c.is_ascii() && c != '…');
        let is_lower_case_sentence = words.split(' ').count() >= 5
            && !words.starts_with("echo ")
            && SMALL_WORD.matches(&words);
        is_other_script || SENTENCE.matches(&words) || is_lower_case_sentence
    }

    /// Whether it belongs to what stands around the code.
    pub fn is_talk(&self) -> bool {
        self.is_fence || self.is_log() || self.is_prose()
    }

    pub fn is_command(&self) -> bool {
        COMMAND.matches(&self.text) && !self.is_talk()
    }

    /// The kind of code that has such a first line.
    pub fn starts_code(&self) -> Option<TextKind> {
        let starts = [
            (&SCRIPT_CODE, TextKind::Pulumi),
            (&PYTHON_CODE, TextKind::Pulumi),
            (&USER_DATA, TextKind::UserData),
            (&YAML_OBJECT, TextKind::Manifest),
            (&TERRAFORM_BLOCK, TextKind::Terraform),
            (&HCL_ENTRY, TextKind::Entry),
        ];
        starts.iter().find(|(pattern, _)| pattern.matches(&self.text)).map(|(_, kind)| *kind)
    }

    /// The word that ends the here-document that it opens.
    pub fn heredoc_marker(&self) -> Option<&str> {
        self.text.contains("<<").then(|| HEREDOC.capture(&self.text)).flatten()
    }
}
