//! Files, paths, buffers and encodings, as Node.js and the common YAML packages have them.

use willjoin_model::{Encoding, Span, Text, path};

use crate::emit;
use crate::javascript::Machine;
use crate::machine::{Datum, Is, in_base64, nth};

fn is_utf8(encoding: &Datum) -> bool {
    encoding.is_undefined()
        || encoding.as_str().is_some_and(|name| {
            ["utf8", "utf-8", "ascii", "binary", "latin1"].contains(&&*name.to_lowercase())
        })
}

pub fn buffer_to_string(
    text: &Text,
    is_gzipped: bool,
    encoding: &Datum,
    site: &Span,
) -> Option<Datum> {
    match encoding.as_str() {
        Some("base64") => Some(in_base64(text, is_gzipped, site)?.into()),
        _ => (is_utf8(encoding) && !is_gzipped).then(|| text.clone().into()),
    }
}

impl Machine<'_> {
    pub(super) fn node_function(
        &mut self,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let (first, second) = (nth(arguments, 0), nth(arguments, 1));
        let paths = || arguments.iter().map(Datum::as_str).collect::<Option<Vec<&str>>>();
        let own = |path: &str| Datum::from(Text::written(path, Some(site.clone())));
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
            "fs.promises.readFile" => Datum::promise(self.read_file(&first, &second, site)?),
            "fs.existsSync" => self.file_exists(first.as_str()?)?.into(),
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

    pub(super) fn buffer(&mut self, from: &Datum, encoding: &Datum) -> Option<Datum> {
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

    fn read_file(&mut self, name: &Datum, options: &Datum, site: &Span) -> Option<Datum> {
        let text = self.file_contents(name, "readFileSync", site)?;
        let encoding = if options.as_object().is_some() {
            self.get(options, &"encoding".into())
        } else {
            options.clone()
        };
        match encoding.is_nullish()? {
            true => Some(Datum::bytes(text)),
            false => buffer_to_string(&text, false, &encoding, site),
        }
    }
}
