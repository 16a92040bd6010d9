//! The real disk, environment and terminal.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{OnceLock, RwLock};
use std::{fs, thread};

use willjoin::{GitIgnores, Host};
use willjoin_core::{Entry, EntryKind, FileError, Files};

/// The evaluator recurses, within a limit that this much stack allows in a debug build too.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Native {
    ignores: GitIgnores,
    /// Each costs a system call for every folder on the way, and most are asked for many times.
    real_paths: RwLock<HashMap<String, String>>,
    /// Counting them reads several files of the system's.
    cores: OnceLock<usize>,
}

impl Native {
    /// The real path of what is no link, from that of its folder. It takes one system call.
    fn real_path_in_folder(&self, path: &str) -> Option<String> {
        // Other systems also put a name's letters into the case that the disk has.
        if !cfg!(target_os = "linux") {
            return None;
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let is_plain = !folder.is_empty() && !matches!(name, "" | "." | "..");
        if !is_plain || fs::symlink_metadata(path).ok()?.is_symlink() {
            return None;
        }
        Some(format!("{}/{name}", self.real_path(folder).trim_end_matches('/')))
    }
}

fn file_error(error: io::Error) -> FileError {
    match error.kind() {
        io::ErrorKind::NotFound => FileError::NotFound,
        kind => FileError::Unreadable(kind.to_string()),
    }
}

/// Resolves links in as much of the path as exists.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = absolute.ancestors().find_map(|start| {
        Some(fs::canonicalize(start).ok()?.join(absolute.strip_prefix(start).ok()?))
    });
    resolved.unwrap_or(absolute).components().collect()
}

impl Files for Native {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        if path != "-" && is_stream(path).map_err(file_error)? {
            return Err(FileError::Stream);
        }
        self.read_stream(path, limit)
    }

    fn read_stream(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> = match path {
            "-" if io::stdin().is_terminal() => {
                return Err(FileError::Unreadable("nothing is piped in".to_owned()));
            }
            "-" => Box::new(io::stdin()),
            _ => {
                let file = fs::File::open(path).map_err(file_error)?;
                // Growing by doubling would need twice a large plan's size.
                bytes.reserve_exact(
                    file.metadata().map_or(0, |file| file.len().min(limit as u64) as usize + 1),
                );
                Box::new(file)
            }
        };
        source.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(file_error)?;
        Ok(bytes)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder).map_err(file_error)? {
            let entry = entry.map_err(file_error)?;
            let file_type = entry.file_type().map_err(file_error)?;
            // A broken link or a pipe counts as a file, so that reading it says what is wrong.
            let is_folder = file_type.is_dir() || (file_type.is_symlink() && entry.path().is_dir());
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::File };
            entries.push(Entry::new(entry.file_name().to_string_lossy(), kind));
        }
        Ok(entries)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        kind_of(fs::metadata(path).ok()?.file_type())
    }

    fn real_path(&self, path: &str) -> String {
        if let Some(known) = self.real_paths.read().ok().and_then(|known| known.get(path).cloned())
        {
            return known;
        }
        let from_the_root = || resolve(Path::new(path)).to_string_lossy().into_owned();
        let real = self.real_path_in_folder(path).unwrap_or_else(from_the_root);
        let real =
            if cfg!(windows) { real.trim_start_matches(r"\\?\").replace('\\', "/") } else { real };
        if let Ok(mut known) = self.real_paths.write() {
            known.insert(path.to_owned(), real.clone());
        }
        real
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.ignores.covers(self, path)
    }

    fn on_threads(&self, most: usize, task: &(dyn Fn(&dyn Files) + Sync)) {
        let count_cores = || thread::available_parallelism().map_or(1, usize::from);
        let threads = if most > 1 { most.min(*self.cores.get_or_init(count_cores)) } else { 1 };
        thread::scope(|scope| {
            for _ in 1..threads {
                // Fewer threads do the same work, so one that cannot start is no error.
                _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || task(self));
            }
            task(self);
        });
    }

    fn discard(&self, garbage: Box<dyn Send>) {
        // Nothing waits for this thread, and the command mostly ends first.
        _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(garbage));
    }
}

fn is_stream(path: &str) -> io::Result<bool> {
    // Linux opens such a descriptor's file anew. Other systems share its position with whoever reads it next.
    let is_descriptor = path == "/dev/stdin" || path.starts_with("/dev/fd/");
    Ok(kind_of(fs::metadata(path)?.file_type()).is_none()
        || (is_descriptor && !cfg!(target_os = "linux")))
}

/// `None` for a pipe or a device.
fn kind_of(file_type: fs::FileType) -> Option<EntryKind> {
    file_type
        .is_dir()
        .then_some(EntryKind::Folder)
        .or(file_type.is_file().then_some(EntryKind::File))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path)?;
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    new.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only root's run would otherwise take it from its owner.
        _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

impl Host for Native {
    fn for_threads(&self) -> Option<&(dyn Host + Sync)> {
        Some(self)
    }

    fn environment(&self) -> Vec<(String, String)> {
        std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect()
    }

    fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    fn wants_color(&self) -> bool {
        anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
    }

    fn print(&self, text: &str) -> Result<(), String> {
        let mut stdout = anstream::AutoStream::always(io::stdout().lock());
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.to_string()),
            _ => Ok(()),
        }
    }

    fn print_error(&self, text: &str) {
        _ = io::stderr().write_all(text.as_bytes());
    }

    fn write(&self, path: &str, text: &str) -> Result<(), String> {
        fs::write(path, text).map_err(|error| error.kind().to_string())
    }

    fn replace(&self, path: &str, bytes: &[u8]) -> Result<(), String> {
        replace(Path::new(path), bytes).map_err(|error| error.kind().to_string())
    }

    fn capture(
        &self,
        program: &OsString,
        arguments: &[String],
        unset: &[&str],
    ) -> Result<Vec<u8>, String> {
        let mut command = Command::new(program);
        unset.iter().for_each(|name| _ = command.env_remove(name));
        let output = command.args(arguments).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.map_err(|error| error.kind().to_string())?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err("the command failed".to_owned())
        }
    }

    #[cfg(unix)]
    fn hand_over(&self, program: &OsString, arguments: &[OsString]) -> Result<u8, String> {
        Err(std::os::unix::process::CommandExt::exec(Command::new(program).args(arguments))
            .kind()
            .to_string())
    }

    #[cfg(not(unix))]
    fn hand_over(&self, program: &OsString, arguments: &[OsString]) -> Result<u8, String> {
        let status = Command::new(program)
            .args(arguments)
            .status()
            .map_err(|error| error.kind().to_string())?;
        Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
    }
}
