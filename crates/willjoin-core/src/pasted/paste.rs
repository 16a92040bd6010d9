//! Reads the texts that the caller has pasted or named, and settles what each is.

use std::ops::Range;
use std::sync::Arc;

use willjoin_model::{Charset, Files, SourceFile, limits, path};
use willjoin_terraform::is_configuration_file;

use super::TextKind;
use super::blocks::{self, Block, Found};
use super::lines;
use crate::Options;
use crate::pattern::Pattern;

static SUPPORTING_NAME: Pattern = Pattern::new(
    r"\.(tfvars(\.json)?|tftpl|tpl|tmpl|md|hcl|lock|py|go|cs|pem|key|crt|env)$|\.tfstate|^(Pulumi\.|package(-lock)?\.json|pnpm-lock|requirements.*\.txt|pyproject\.toml|Pipfile|tsconfig|kustomization\.|willjoin\.toml|\.)",
);
static SCRIPT_NAME: Pattern = Pattern::new(r"\.([cm]?[jt]sx?|py)$");
static DATA_NAME: Pattern = Pattern::new(r"\.(ya?ml|json|[cm]?[jt]sx?)$");
/// HCL that is still being typed.
static HCL_START: Pattern = Pattern::new(r#"^([a-z]+$|[a-z_]+\s*["{=]|\{)"#);

pub struct Paste {
    pub file: Arc<SourceFile>,
    pub found: Found,
    pub kind: TextKind,
    /// The kind without the caller's override.
    pub detected: TextKind,
    /// It is one of the files of the option `pasted`, and so belongs with the files around it.
    pub is_loose: bool,
}

pub fn is_script_name(path: &str) -> bool {
    SCRIPT_NAME.matches(path)
}

impl Paste {
    pub fn new(path: &str, text: String, is_loose: bool) -> Self {
        let mut found = blocks::find(&text);
        if found.blocks.is_empty() && is_configuration_file(path::file_name(path)) {
            let first = lines::of(&text).into_iter().find(|line| !line.says_nothing());
            if first.is_none_or(|line| HCL_START.matches(&line.text)) {
                found.blocks.push(Block::whole(TextKind::Terraform, &text));
            }
        }
        let kind = found.blocks.first().map_or(TextKind::Error, |block| block.kind);
        Self { file: SourceFile::new(path, text, false), found, kind, detected: kind, is_loose }
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }

    fn read_as(&mut self, kind: TextKind) {
        if kind == self.kind {
            return;
        }
        let (blocks, text) = (&mut self.found.blocks, &self.file.text);
        self.kind = kind;
        if matches!(kind, TextKind::Error | TextKind::Support) {
            blocks.clear();
        } else if blocks.iter().any(|block| block.kind == kind) {
            blocks.retain(|block| block.kind == kind);
        } else {
            let fenced = first_fenced(text).map(|range| Block {
                range,
                is_embedded: true,
                ..Block::whole(kind, text)
            });
            *blocks = vec![fenced.unwrap_or_else(|| Block::whole(kind, text))];
        }
    }

    /// The ranges that are no code, and so may hold an error or a log.
    pub fn talk(&self) -> Vec<Range<usize>> {
        if self.kind == TextKind::Support {
            return Vec::new();
        }
        let (mut ranges, mut start) = (Vec::new(), 0);
        for block in &self.found.blocks {
            ranges.push(start..block.range.start);
            start = block.range.end;
        }
        ranges.push(start..self.file.text.len());
        ranges.retain(|range| !range.is_empty());
        ranges
    }

    fn is_program(&self) -> bool {
        matches!(self.kind, TextKind::Terraform | TextKind::Entry | TextKind::Pulumi)
    }

    /// A script or a template that belongs to a project is checked through that project, and not on its own.
    fn is_supporting(&self, all: &[Paste], has_other_files: bool) -> bool {
        let name = path::file_name(self.path());
        let is_code_of_its_name = match self.kind {
            TextKind::Pulumi => is_script_name(name),
            TextKind::Manifest => path::is_yaml(name),
            _ => false,
        };
        if !has_other_files || is_code_of_its_name || is_configuration_file(name) {
            return false;
        }
        let mut programs = all.iter().filter(|it| it.is_program() && it.path() != self.path());
        let has_program = programs.clone().next().is_some();
        let has_no_code = self.found.blocks.is_empty();
        programs.any(|program| program.file.text.contains(name))
            || (SUPPORTING_NAME.matches(name)
                && (has_no_code || has_program || name.ends_with("pl")))
            || (DATA_NAME.matches(name) && has_no_code && !self.starts_with_talk())
    }

    fn starts_with_talk(&self) -> bool {
        let start = &self.file.text[..self.file.text.floor_char_boundary(4096)];
        let first = lines::of(start).into_iter().find(|line| !line.says_nothing());
        first.is_some_and(|line| {
            line.is_talk()
                || !line.text.contains(['{', '[', ';', '=']) && line.text.matches(' ').count() > 3
        })
    }
}

fn first_fenced(text: &str) -> Option<Range<usize>> {
    let lines = lines::of(text);
    let mut fences = lines.iter().filter(|line| line.is_fence);
    let start = fences.next()?.range.end;
    Some(start..fences.next().map_or(text.len(), |fence| fence.range.start))
}

/// The files of the option `pasted`. One that cannot be read is left to whatever else comes across it.
pub fn loose(files: &dyn Files, options: &Options) -> Vec<Paste> {
    let mut paths: Vec<String> =
        options.pasted.iter().chain(options.read_as.keys()).map(|it| path::clean(it)).collect();
    paths.sort();
    paths.dedup();
    let read = |path: &String| {
        let text = Charset::text(files.read(path, limits::PLAN_BYTES).ok()?)?;
        Some(Paste::new(path, text, true))
    };
    let mut pastes: Vec<Paste> = paths.iter().filter_map(read).collect();
    let has_other_files = pastes.len() > 1;
    let supporting: Vec<bool> =
        pastes.iter().map(|paste| paste.is_supporting(&pastes, has_other_files)).collect();
    for (paste, is_supporting) in pastes.iter_mut().zip(supporting) {
        if is_supporting {
            paste.detected = TextKind::Support;
        }
        paste.read_as(options.read_as.get(paste.path()).copied().unwrap_or(paste.detected));
    }
    pastes
}
