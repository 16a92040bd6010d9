//! Files, paths, buffers and encodings, as Node.js and the common YAML packages have them.

use willjoin_model::{Encoding, Fault, FaultKind, Hole, Span, Text, path};

use super::nth;
use crate::emit;
use crate::js::Machine;
use crate::js::heap::{Is, Js};
use crate::program::Unread;

fn is_utf8(encoding: &Js) -> bool {
    encoding.is_undefined()
        || encoding.as_str().is_some_and(|name| {
            ["utf8", "utf-8", "ascii", "binary", "latin1"].contains(&&*name.to_lowercase())
        })
}

pub fn buffer_to_string(text: &Text, is_gzipped: bool, encoding: &Js, site: &Span) -> Option<Js> {
    match (encoding.as_str(), is_gzipped) {
        // Each layer of base64 holds on to the one beneath it.
        (Some("base64"), _)
            if text.layers() > 8 || text.weight() > willjoin_model::limits::VALUE_BYTES =>
        {
            None
        }
        (Some("base64"), false) => Some(text.encode(Encoding::Base64).or_origin(site).into()),
        (Some("base64"), true) => Some(text.encode(Encoding::Base64Gzip).or_origin(site).into()),
        _ => (is_utf8(encoding) && !is_gzipped).then(|| text.clone().into()),
    }
}

impl Machine<'_> {
    pub(super) fn node_function(
        &mut self,
        name: &str,
        arguments: &[Js],
        site: &Span,
    ) -> Option<Js> {
        let (first, second) = (nth(arguments, 0), nth(arguments, 1));
        let paths = || arguments.iter().map(Js::as_str).collect::<Option<Vec<&str>>>();
        let own = |path: &str| Js::from(Text::written(path, Some(site.clone())));
        Some(match &*name.replace("path.posix.", "path.") {
            "Buffer.from" | "buffer.Buffer.from" | "Buffer" => self.buffer(&first, &second)?,
            "btoa" => buffer_to_string(&self.text(&first), false, &"base64".into(), site)?,
            "atob" => self
                .text(&first)
                .decode()
                .ok()
                .filter(|(encoding, _)| *encoding == Encoding::Base64)?
                .1
                .into(),
            "zlib.gzipSync" => Is::Buffer { text: self.text(&first), is_gzipped: true }.into(),
            "fs.readFileSync" | "fs-extra.readFileSync" => self.read_file(&first, &second, site)?,
            "fs.promises.readFile" => Js::promise(self.read_file(&first, &second, site)?),
            "fs.existsSync" => self.around.exists(first.as_str()?)?.into(),
            "process.cwd" => own(&self.around.working_directory()),
            "url.fileURLToPath" => own(first.as_str()?.strip_prefix("file://")?),
            "path.join" => own(&path::clean(&paths()?.join("/"))),
            "path.resolve" => own(&paths()?
                .iter()
                .fold(self.around.working_directory(), |base, next| path::join(&base, next))),
            "path.dirname" => own(&path::parent(first.as_str()?)),
            "path.basename" if second.is_undefined() => own(path::file_name(first.as_str()?)),
            "js-yaml.load" | "js-yaml.safeLoad" | "yaml.parse" => self.parse_data(&first)?,
            "js-yaml.dump" | "js-yaml.safeDump" | "yaml.stringify" => {
                let value = self.freeze(&first);
                self.emitted(&value, emit::yaml)?
            }
            "@iarna/toml.stringify" | "smol-toml.stringify" => {
                let value = Some(self.freeze(&first)).filter(|value| value.gap().is_none())?;
                self.emitted(&value, emit::toml)?
            }
            _ => return None,
        })
    }

    pub(super) fn buffer(&mut self, from: &Js, encoding: &Js) -> Option<Js> {
        let text = match &from.is {
            Is::Buffer { .. } => return Some(from.clone()),
            Is::String(_) | Is::Unknown(_) => self.text(from),
            _ => return None,
        };
        let (layer, text) = if encoding.as_str() == Some("base64") {
            text.decode().ok()?
        } else {
            is_utf8(encoding).then_some((Encoding::Base64, text))?
        };
        self.affords(text.weight())
            .then(|| Is::Buffer { text, is_gzipped: layer == Encoding::Base64Gzip }.into())
    }

    fn read_file(&mut self, name: &Js, options: &Js, site: &Span) -> Option<Js> {
        let written = Some(self.text(name)).filter(|written| written.known().is_some())?;
        let text = match self.around.read(written.shape()) {
            Ok(file) => Some(Text::of_file(&file)).filter(|text| self.affords(text.len()))?,
            Err(Unread { clause, is_absent }) => {
                let hole = Hole::derived(
                    format!("readFileSync({})", written.quote()),
                    format!("`{}` {clause}", written.quote()),
                );
                if is_absent {
                    let fault = Fault::new(
                        FaultKind::MissingFile { path: written, found_at: None },
                        site.clone(),
                    );
                    self.outcome
                        .absent_files
                        .push((hole.name.clone(), Fault { assumes: self.assumptions(), ..fault }));
                }
                Text::hole(hole)
            }
        };
        let encoding = if options.as_object().is_some() {
            self.get(options, &"encoding".into())
        } else {
            options.clone()
        };
        match encoding.is_nullish()? {
            true => Some(Is::Buffer { text, is_gzipped: false }.into()),
            false => buffer_to_string(&text, false, &encoding, site),
        }
    }
}
