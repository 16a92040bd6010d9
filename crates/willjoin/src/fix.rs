//! `willjoin check --fix` and `--diff`.

use std::collections::BTreeSet;

use willjoin_core::{Fixed, Options, Report, Safety, one_line, printable};

use crate::arguments::Fixing;
use crate::{EXIT_BAD_INPUT, EXIT_FINDINGS, Host, Output};

const LARGEST_FILE: usize = 32 << 20;

fn work_out(fixing: &Fixing, paths: &[String], options: &Options, host: &dyn Host) -> Fixed {
    let safety = if fixing.unsafe_fixes { Safety::Unsafe } else { Safety::SafeOnly };
    willjoin_core::fix(host, paths, options, safety)
}

/// Writes the fixes, and returns the report on what is left.
pub fn write(
    fixing: &Fixing,
    paths: &[String],
    options: &Options,
    host: &dyn Host,
) -> Result<Report, String> {
    let fixed = work_out(fixing, paths, options, host);
    let is_as_checked =
        |path: &str, before: &[u8]| host.read(path, LARGEST_FILE).is_ok_and(|now| now == before);
    if let Some(file) = fixed.files.iter().find(|file| !is_as_checked(&file.path, &file.before)) {
        return Err(format!("{} changed while it was checked, so nothing was fixed", file.path));
    }
    for (written, file) in fixed.files.iter().enumerate() {
        host.replace(&host.real_path(&file.path), &file.after).map_err(|error| {
            let done: Vec<&str> = fixed.files[..written].iter().map(|file| &*file.path).collect();
            let done = if done.is_empty() {
                "no file".to_owned()
            } else {
                format!("only {}", done.join(", "))
            };
            format!("cannot write {}: {error}; {done} was changed", file.path)
        })?;
    }
    host.print_error(&summary("Fixed", &fixed));
    Ok(fixed.report)
}

pub fn diff(fixing: &Fixing, paths: &[String], options: &Options, host: &dyn Host) -> Output {
    let fixed = work_out(fixing, paths, options, host);
    for error in &fixed.report.errors {
        host.print_error(&format!("error: {}\n", one_line(&error.message)));
    }
    host.print_error(&summary("Would fix", &fixed));
    let held_back: Vec<&str> =
        fixed.report.findings.iter().filter_map(|it| it.fix.as_ref()?.caution).collect();
    if !held_back.is_empty() && !fixing.unsafe_fixes {
        let cautions = Vec::from_iter(BTreeSet::from_iter(held_back.iter().copied())).join(", or ");
        host.print_error(&format!(
            "--unsafe-fixes shows {} more, which {cautions}.\n",
            held_back.len()
        ));
    }
    let status = match fixed.files.is_empty() {
        _ if !fixed.report.errors.is_empty() => EXIT_BAD_INPUT,
        true => 0,
        false => EXIT_FINDINGS,
    };
    let text: String = fixed.files.iter().map(|file| &*file.diff).collect();
    (if host.is_terminal() { printable(&text) } else { text }, status)
}

fn summary(verb: &str, fixed: &Fixed) -> String {
    let mut text = String::new();
    for (finding, fix) in
        fixed.cured.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?)))
    {
        let place = finding.location.as_ref().map(|at| format!(" at {}:{}", at.path, at.line));
        let caution = fix.caution.map(|caution| format!(" (this {caution})"));
        text += &one_line(&format!(
            "{verb} {}{}: {}{}",
            finding.rule,
            place.unwrap_or_default(),
            fix.title,
            caution.unwrap_or_default()
        ));
        text.push('\n');
    }
    text
}
