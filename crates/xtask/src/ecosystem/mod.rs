//! Runs willjoin on pinned public repositories, and compares what it says with a snapshot.

#![expect(clippy::print_stdout)]

mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::snapshot::Snapshot;
use crate::binary::Willjoin;
use crate::clone::GitClone;
use crate::repository;

const REPOSITORIES: &str = "tests/ecosystem/repositories.tsv";
const SNAPSHOT: &str = "tests/ecosystem/snapshot.tsv";

#[derive(clap::Args)]
pub struct Options {
    /// A folder that has a git clone of each repository at OWNER/NAME
    clones: PathBuf,
    /// The willjoin binary to run [default: build it]
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Run only the repositories whose OWNER/NAME holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Write the results to the snapshot
    #[arg(long)]
    update: bool,
}

struct Pinned<'a> {
    name: &'a str,
    commit: &'a str,
    folders: Vec<&'a str>,
}

pub fn run(options: &Options) -> Result<()> {
    let table = read(REPOSITORIES)?;
    let mut pinned = parse_table(&table)?;
    let mut before = Snapshot::parse(&read(SNAPSHOT)?).context(SNAPSHOT)?;
    let mut after = Snapshot::default();
    if let Some(text) = &options.only {
        pinned.retain(|it| it.name.contains(text));
        ensure!(!pinned.is_empty(), "no repository in {REPOSITORIES} has `{text}` in its name");
    }
    let willjoin = Willjoin::given_or_built(options.bin.as_deref())?;

    let mut were_run = Vec::new();
    for repository in &pinned {
        match examine(repository, &options.clones, &willjoin) {
            Ok(facts) => {
                after.extend(facts);
                were_run.push(repository.name);
            }
            Err(error) => eprintln!("not run: {error:#}"),
        }
    }
    let failures = pinned.len() - were_run.len();
    // A whole run also drops the facts of repositories that have left the table.
    let is_whole = options.only.is_none() && failures == 0;
    let not_run = before.take(|name| !is_whole && !were_run.contains(&name));

    let changes = before.changes_to(&after);
    for change in &changes {
        println!("{change}");
    }
    println!("\n{} repositories\n\n{}", were_run.len(), after.totals());
    if options.update {
        after.extend(not_run);
        fs::write(repository().join(SNAPSHOT), after.to_string())?;
    }
    ensure!(failures == 0, "{failures} of {} repositories were not run", pinned.len());
    ensure!(
        options.update || changes.is_empty(),
        "{} lines differ from {SNAPSHOT}; if they are right, run again with --update",
        changes.len()
    );
    Ok(())
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(repository().join(path)).with_context(|| format!("cannot read {path}"))
}

fn parse_table(table: &str) -> Result<Vec<Pinned<'_>>> {
    let mut pinned = Vec::new();
    for (index, line) in table.lines().enumerate().skip(1) {
        match line.split('\t').map(str::trim).collect::<Vec<_>>()[..] {
            [""] => {}
            [name, commit, folders] => {
                let folders = folders.split(',').map(str::trim).collect();
                pinned.push(Pinned { name, commit, folders });
            }
            _ => bail!("{REPOSITORIES}:{}: expected three fields with tabs between", index + 1),
        }
    }
    Ok(pinned)
}

fn examine(pinned: &Pinned, clones: &Path, willjoin: &Willjoin) -> Result<Snapshot> {
    let tree = repository().join("target/ecosystem").join(pinned.name);
    for path in GitClone::open(clones, pinned.name)?.export(pinned.commit, &tree)? {
        eprintln!("note: the clone of {} lacks the content of {path}", pinned.name);
    }
    let mut facts = Snapshot::default();
    for folder in &pinned.folders {
        ensure!(tree.join(folder).is_dir(), "{} has no folder {folder}", pinned.name);
        facts.record(pinned.name, willjoin.check(&tree, folder)?, willjoin.render(&tree, folder)?);
    }
    Ok(facts)
}
