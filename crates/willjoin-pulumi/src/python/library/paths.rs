//! `os.path` and `pathlib`.

use willjoin_model::{Span, Text, path};

use crate::machine::{Datum, Is, Shape};
use crate::python::{Arguments, Machine};

pub fn known_path(value: &Datum) -> Option<&str> {
    match &value.is {
        Is::String(text) | Is::Path(text) if !text.is_sensitive() => text.known(),
        _ => None,
    }
}

/// As `os.path.join`, which tidies nothing.
fn joined(parts: &[Datum]) -> Option<String> {
    let mut whole = String::new();
    for part in parts {
        let part = known_path(part)?;
        if path::is_absolute(part) {
            whole.clear();
        } else if !whole.is_empty() && !whole.ends_with('/') {
            whole.push('/');
        }
        whole.push_str(part);
    }
    Some(whole).filter(|whole| whole.len() <= LONGEST_PATH)
}

/// That of Linux.
const LONGEST_PATH: usize = 4096;

/// As `pathlib` spells it, with every `..` kept.
fn tidied(written: &str) -> String {
    let parts: Vec<&str> = written.split('/').filter(|part| !["", "."].contains(part)).collect();
    match (written.starts_with('/'), parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

fn folder_of(written: &str) -> &str {
    match written.rfind('/') {
        Some(0) => "/",
        Some(slash) => &written[..slash],
        None => "",
    }
}

fn as_path(written: &str, origin: Option<Span>) -> Datum {
    Is::Path(Text::written(&tidied(written), origin)).into()
}

impl Machine<'_> {
    pub(super) fn path_function(
        &mut self,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let first = arguments.first();
        let result = match name {
            "pathlib.Path" | "pathlib.PurePath" | "pathlib.PosixPath" => {
                return self.path_of(arguments.only_positional()?, site);
            }
            "pathlib.Path.cwd" => {
                return Some(as_path(&self.around.working_directory(), Some(site.clone())));
            }
            "os.path.exists" | "os.path.isfile" => {
                return self.file_exists(known_path(&first)?).map(Datum::from);
            }
            "os.getcwd" => self.around.working_directory(),
            "os.fspath" => known_path(&first)?.to_owned(),
            "os.path.join" => joined(arguments.only_positional()?)?,
            "os.path.dirname" => folder_of(known_path(&first)?).to_owned(),
            "os.path.basename" => path::file_name(known_path(&first)?).to_owned(),
            "os.path.normpath" => path::clean(known_path(&first)?),
            "os.path.abspath" | "os.path.realpath" => self.absolute(known_path(&first)?),
            _ => return None,
        };
        Some(Text::written(&result, Some(site.clone())).into())
    }

    fn absolute(&self, written: &str) -> String {
        path::join(&self.around.working_directory(), written)
    }

    pub(in crate::python) fn path_of(&mut self, parts: &[Datum], site: &Span) -> Option<Datum> {
        Some(as_path(&joined(parts)?, Some(site.clone())))
    }

    pub(in crate::python) fn path_attribute(&mut self, own: &Text, name: &str) -> Option<Datum> {
        let file = path::file_name(own.shape());
        let (stem, suffix) = file.split_at(
            file.rfind('.').filter(|dot| (1..file.len() - 1).contains(dot)).unwrap_or(file.len()),
        );
        Some(match name {
            "parent" => as_path(folder_of(own.shape()), own.span()),
            "parents" => {
                let above =
                    |folder: &&str| (!["", "/"].contains(folder)).then(|| folder_of(folder).len());
                let folders = std::iter::successors(Some(own.shape()), |folder| {
                    Some(&folder[..above(folder)?])
                });
                let parents: Vec<Datum> =
                    folders.skip(1).map(|folder| as_path(folder, own.span())).collect();
                self.spend(parents.len() * own.len() / 16);
                self.allocate(Shape::Tuple, Vec::new(), parents, None)
            }
            "name" => own.narrow(file).into(),
            "stem" => own.narrow(stem).into(),
            "suffix" => own.narrow(suffix).into(),
            _ => return None,
        })
    }

    pub(super) fn path_method(
        &mut self,
        own: &Text,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let this = Datum::from(Is::Path(own.clone()));
        match name {
            "resolve" | "absolute" => Some(as_path(&self.absolute(own.shape()), own.span())),
            "expanduser" if !own.shape().starts_with('~') => Some(this),
            "as_posix" => Some(own.clone().into()),
            "joinpath" => self.path_of(&[&[this], arguments.only_positional()?].concat(), site),
            "with_name" => self.path_of(&[folder_of(own.shape()).into(), arguments.first()], site),
            "exists" | "is_file" | "is_dir" => self.file_exists(own.shape()).map(Datum::from),
            "open" => self.open(&arguments.clone().after(&vec![this].into()), site),
            "read_text" => {
                let (encoding, newline) =
                    (arguments.get(0, "encoding"), arguments.get(2, "newline"));
                self.read_text(&this, &encoding, &newline, site).map(Datum::from)
            }
            "read_bytes" => self.read_bytes(&this, site).map(Datum::bytes),
            "write_text" | "write_bytes" => {
                self.note_written_file(known_path(&this));
                None
            }
            _ => None,
        }
    }
}
