use super::locks::{self, Dependent};

/// The first version that the lock file gives a program in `folder` that asks for `^2.7.0`.
fn locked(name: &str, folder: &str, text: &str) -> Result<Option<String>, String> {
    let (_, read) = locks::NODE.iter().chain(locks::PYTHON).find(|lock| lock.0 == name).unwrap();
    let versions = read(text, &Dependent { folder, range: "^2.7.0" })?;
    let first = versions.first().map(|written| written.trim_matches(['"', '\'']));
    Ok(first.map(|version| version.split('(').next().unwrap().to_owned()))
}

const NPM: &str = r#"{"packages":{
    "node_modules/wrapper/node_modules/@pulumi/eks":{"version":"2.7.1"},
    "node_modules/@pulumi/eks":{"engines":{"version":"2.7.9"},"version":"2.7.2"},
    "apps/b/node_modules/@pulumi/eks":{"version":"2.7.3"}}}"#;

const PNPM: &str = "
importers:
  apps/a:
    dependencies:
      \"@pulumi/eks\": {specifier: ^2.7.0, version: 2.7.2(typescript@5.0.0)}
  apps/b:
    os: [linux, {a: b}]
    devDependencies:
      '@pulumi/eks':
        specifier: ^2.7.0
        version: 2.7.3
packages: {}
";

#[test]
fn each_format_gives_the_version_that_the_program_imports() {
    let yarn_1 = "\"@pulumi/eks@^2.0.0\":\n  version \"2.8.1\"\n\n\
                  \"@pulumi/eks@2.7.2\", \"@pulumi/eks@^2.7.0\":\n  version \"2.7.2\"\n";
    let yarn_2 = "__metadata:\n  version: 8\n\"@pulumi/eks@npm:^2.0.0\":\n  version: 2.8.1\n\
                  \"@pulumi/eks@npm:2.7.2, @pulumi/eks@npm:^2.7.0\":\n  version: 2.7.2\n";
    let bun = r#"{"packages": {"wrapper/@pulumi/eks": ["@pulumi/eks@2.7.1", ""],
                  "@pulumi/eks": ["@pulumi/eks@2.7.2", "", {},],},}"#;
    let python = "[[package]]\nname = 'app'\nversion = '2.7.1'\n\
                  [[package.dependencies]]\nname = \"pulumi-eks\"\n\
                  [[package]]\nversion = '2.7.2'\nname = 'pulumi_eks'\n";
    let cases = [
        ("package-lock.json", NPM),
        ("npm-shrinkwrap.json", r#"{"dependencies": {"@pulumi/eks": {"version": "2.7.2"}}}"#),
        ("yarn.lock", yarn_1),
        ("yarn.lock", yarn_2),
        ("pnpm-lock.yaml", PNPM),
        ("pnpm-lock.yaml", "dependencies:\n  '@pulumi/eks':\n    version: 2.7.2\n"),
        (
            "pnpm-lock.yaml",
            "specifiers:\n  '@pulumi/eks': 2\ndependencies:\n  '@pulumi/eks': 2.7.2",
        ),
        ("bun.lock", bun),
        ("uv.lock", python),
        ("Pipfile.lock", r#"{"default": {"pulumi-eks": {"hashes": [], "version": "==2.7.2"}}}"#),
    ];
    for (name, text) in cases {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            assert_eq!(locked(name, "apps/a", &text), Ok(Some("2.7.2".to_owned())), "{text}");
        }
    }
}

#[test]
fn each_member_of_a_workspace_has_its_own_version() {
    for (name, text) in [("package-lock.json", NPM), ("pnpm-lock.yaml", PNPM)] {
        assert_eq!(locked(name, "apps/b/src", text), Ok(Some("2.7.3".to_owned())), "{name}");
    }
    assert_eq!(locked("pnpm-lock.yaml", "apps/c", PNPM), Ok(None));
}

#[test]
fn a_merge_conflict_or_runaway_nesting_is_refused() {
    for text in ["a: {\n<<<<<<< HEAD\n\"b\": 1\n=======\n".to_owned(), "[".repeat(100_000)] {
        for name in ["package-lock.json", "pnpm-lock.yaml", "bun.lock", "poetry.lock"] {
            assert!(locked(name, ".", &text).is_err(), "{name}");
        }
    }
}
