//! Which of the repository's files an import of Python means.

use willjoin_boot::tree::{self, Node};
use willjoin_model::{EntryKind, Text, path};

use super::Surroundings;

/// The packages that most programs import. A folder of that name in the repository is not what they mean.
const NEVER_OWN: &str = "__future__ abc base64 boto3 collections copy dataclasses enum functools gzip ipaddress \
    itertools json logging os pathlib pulumi pulumi_aws pulumi_awsx pulumi_eks pulumi_kubernetes re \
    string sys textwrap time types typing yaml";

pub enum PythonModule {
    /// A module, or the `__init__.py` of a package.
    File(String),
    /// A package that has no `__init__.py`.
    Folder(String),
}

impl PythonModule {
    pub fn path(&self) -> &str {
        let (Self::File(path) | Self::Folder(path)) = self;
        path
    }

    /// Where its own modules are, if it is a package.
    pub fn folder(&self) -> Option<String> {
        match self {
            Self::File(file) => {
                (path::file_name(file) == "__init__.py").then(|| path::parent(file))
            }
            Self::Folder(folder) => Some(folder.clone()),
        }
    }
}

impl Surroundings<'_> {
    pub fn python_package(&self, folder: &str) -> PythonModule {
        let start = path::join(folder, "__init__.py");
        if self.is_file(&start) {
            PythonModule::File(start)
        } else {
            PythonModule::Folder(folder.to_owned())
        }
    }

    pub fn python_module_in(&self, folder: &str, name: &str) -> Option<PythonModule> {
        let stem = path::join(folder, name);
        let mut files = [path::join(&stem, "__init__.py"), format!("{stem}.py")].into_iter();
        match files.find(|file| self.is_file(file)) {
            Some(file) => Some(PythonModule::File(file)),
            None => self.holds_python(&stem, 2).then_some(PythonModule::Folder(stem)),
        }
    }

    /// A folder of manifests that is called `kubernetes` does not hide the package of that name.
    fn holds_python(&self, folder: &str, levels: usize) -> bool {
        if self.files.kind(folder) != Some(EntryKind::Folder) || !self.is_readable(folder) {
            return false;
        }
        self.files.list(folder).unwrap_or_default().iter().any(|entry| match entry.kind {
            EntryKind::Folder => {
                levels > 1 && self.holds_python(&path::join(folder, &entry.name), levels - 1)
            }
            _ => entry.name.ends_with(".py"),
        })
    }

    /// `search_path` is `sys.path`. What it lacks may be installed from another folder of the repository.
    pub fn python_module(&self, name: &str, search_path: &[&str]) -> Option<PythonModule> {
        if NEVER_OWN.split(' ').any(|known| known == name) {
            return None;
        }
        let folders = search_path.iter().filter_map(|written| self.located(written));
        let mut found = folders.filter_map(|folder| self.python_module_in(&folder, name));
        found.next().or_else(|| {
            let roots = self.python_roots.get_or_init(|| self.find_python_roots());
            roots.iter().find_map(|folder| self.python_module_in(folder, name))
        })
    }

    /// The folders that a manifest installs by path, and those around the program, each with its `src`.
    fn find_python_roots(&self) -> Vec<String> {
        let mut projects = Vec::new();
        for folder in self.folders() {
            let installed = self
                .paths_in_requirements(&folder)
                .into_iter()
                .chain(self.paths_in_pyproject(&folder));
            projects.extend(installed.map(|written| path::join(&folder, &written)));
            projects.push(folder);
        }
        projects.into_iter().flat_map(|project| [path::join(&project, "src"), project]).collect()
    }

    fn paths_in_requirements(&self, folder: &str) -> Vec<String> {
        let file = path::join(folder, "requirements.txt");
        let Some(file) = self.is_file(&file).then(|| self.source(&file).ok()).flatten() else {
            return Vec::new();
        };
        let words =
            file.text.lines().flat_map(|line| line.split('#').next()?.split_whitespace().last());
        let paths =
            words.map(|word| word.trim_start_matches("file:")).filter(|word| word.starts_with('.'));
        paths.map(|path| path.split('[').next().unwrap_or(path).to_owned()).collect()
    }

    /// uv and Poetry both give a dependency a `path`.
    fn paths_in_pyproject(&self, folder: &str) -> Vec<String> {
        fn collect(table: &Node, found: &mut Vec<String>) {
            found.extend(table.text_at("path").map(|path| path.shape().to_owned()));
            table.entries().iter().for_each(|(_, inner)| collect(inner, found));
        }
        let (file, mut found) = (path::join(folder, "pyproject.toml"), Vec::new());
        if self.is_file(&file)
            && let Ok(file) = self.source(&file)
            && let Ok(manifest) = tree::parse_toml(&Text::of_file(&file))
        {
            collect(&manifest, &mut found);
        }
        found
    }
}
