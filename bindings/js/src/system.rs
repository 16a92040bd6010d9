//! The disk, environment and terminal, as `npm/willjoin/src/system.ts` lends them.

use std::ffi::OsString;

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use willjoin::{GitIgnores, Host};
use willjoin_core::{Entry, EntryKind, FileError, Files};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type System;

    #[wasm_bindgen(method, catch)]
    fn read(this: &System, path: &str, limit: usize) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, js_name = isStream)]
    fn is_stream(this: &System, path: &str) -> bool;
    #[wasm_bindgen(method, catch)]
    fn list(this: &System, folder: &str) -> Result<Vec<String>, JsValue>;
    #[wasm_bindgen(method, js_name = isFolder)]
    fn is_folder(this: &System, path: &str) -> Option<bool>;
    #[wasm_bindgen(method, js_name = realPath)]
    fn real_path(this: &System, path: &str) -> String;
    #[wasm_bindgen(method)]
    fn environment(this: &System) -> Vec<String>;
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn is_terminal(this: &System) -> bool;
    #[wasm_bindgen(method, js_name = wantsColor)]
    fn wants_color(this: &System) -> bool;
    #[wasm_bindgen(method)]
    fn print(this: &System, text: &str);
    #[wasm_bindgen(method, js_name = printError)]
    fn print_error(this: &System, text: &str);
    #[wasm_bindgen(method, catch)]
    fn write(this: &System, path: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn replace(this: &System, path: &str, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn capture(this: &System, command: Vec<String>, unset: Vec<String>)
    -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, js_name = handOver)]
    fn hand_over(this: &System, command: Vec<String>);
}

pub struct JsHost {
    system: System,
    ignores: GitIgnores,
}

impl JsHost {
    pub fn new(system: System) -> Self {
        Self { system, ignores: GitIgnores::default() }
    }
}

/// Gives Node's error codes the words that the native command has for them.
fn file_error(error: JsValue) -> FileError {
    let text = |name: &str| js_sys::Reflect::get(&error, &name.into()).ok()?.as_string();
    let kind = match text("code").as_deref() {
        Some("ENOENT") => return FileError::NotFound,
        Some("EACCES" | "EPERM") => std::io::ErrorKind::PermissionDenied,
        Some("EISDIR") => std::io::ErrorKind::IsADirectory,
        Some("ENOTDIR") => std::io::ErrorKind::NotADirectory,
        _ => return FileError::Unreadable(text("message").unwrap_or_default()),
    };
    FileError::Unreadable(kind.to_string())
}

impl Files for JsHost {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        if path != "-" && self.system.is_stream(path) {
            return Err(FileError::Stream);
        }
        self.read_stream(path, limit)
    }

    fn read_stream(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        self.system.read(path, limit).map_err(file_error)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        let entry = |name: String| match name.strip_suffix('/') {
            Some(name) => Entry::new(name, EntryKind::Folder),
            None => Entry::new(name, EntryKind::File),
        };
        Ok(self.system.list(folder).map_err(file_error)?.into_iter().map(entry).collect())
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        Some(if self.system.is_folder(path)? { EntryKind::Folder } else { EntryKind::File })
    }

    fn real_path(&self, path: &str) -> String {
        self.system.real_path(path)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.ignores.covers(self, path)
    }
}

impl Host for JsHost {
    fn environment(&self) -> Vec<(String, String)> {
        let pairs = self.system.environment();
        let pairs = pairs.iter().filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    fn is_terminal(&self) -> bool {
        self.system.is_terminal()
    }

    fn wants_color(&self) -> bool {
        self.system.wants_color()
    }

    fn print(&self, text: &str) -> Result<(), String> {
        self.system.print(text);
        Ok(())
    }

    fn print_error(&self, text: &str) {
        self.system.print_error(text);
    }

    fn write(&self, path: &str, text: &str) -> Result<(), String> {
        self.system.write(path, text).map_err(|error| file_error(error).to_string())
    }

    fn replace(&self, path: &str, bytes: &[u8]) -> Result<(), String> {
        self.system.replace(path, bytes).map_err(|error| file_error(error).to_string())
    }

    fn capture(
        &self,
        program: &OsString,
        arguments: &[String],
        unset: &[&str],
    ) -> Result<Vec<u8>, String> {
        let command =
            [program.to_string_lossy().into_owned()].into_iter().chain(arguments.iter().cloned());
        let unset = unset.iter().map(|name| (*name).to_owned());
        self.system
            .capture(command.collect(), unset.collect())
            .map_err(|error| file_error(error).to_string())
    }

    /// Node sets the exit status itself, once the program has ended.
    fn hand_over(&self, program: &OsString, arguments: &[OsString]) -> Result<u8, String> {
        let command =
            [program].into_iter().chain(arguments).map(|word| word.to_string_lossy().into_owned());
        self.system.hand_over(command.collect());
        Ok(0)
    }
}
