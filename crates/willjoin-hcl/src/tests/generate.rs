//! Random expressions and templates over the variables of `expressions::VARIABLES`.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Generator(TestRng);

/// In a form, `§s`, `§n`, `§b`, `§l` and `§m` stand for a string, a number, a bool, a list of strings
/// and a map of strings, and `§a` for any of them.
const STRINGS: [&[&str]; 2] = [
    &[
        "s",
        "t",
        "e",
        "m.a",
        "l[0]",
        r#""a b""#,
        r#""x\ny\n""#,
        r#""é<ß>\"""#,
        r#""12""#,
        r#""""#,
        r#"" \n""#,
    ],
    &[
        r#""<${§s}|${§s}>""#,
        r#""${§n}:${§b}""#,
        r#""%{ if §b } ${§s~} %{~ else }no%{ endif }.""#,
        r#""%{ for x in §l }${x};%{ endfor }""#,
        "lower(§s)",
        "upper(§s)",
        "title(§s)",
        "trimspace(§s)",
        "chomp(§s)",
        "strrev(§s)",
        "indent(2, §s)",
        "join(§s, §l)",
        r#"trim(§s, " a")"#,
        r#"trimprefix(§s, "<")"#,
        r#"trimsuffix(§s, "\n")"#,
        "substr(§s, §n, §n)",
        r#"replace(§s, "l", §s)"#,
        r#"replace(§s, "a b", "_")"#,
        r#"replace(§s, "/[a-e]+(.)/", "$1$1")"#,
        r#"format("%s-%5s|%q", §s, §s, §s)"#,
        r#"format("%v %03d", §a, §n)"#,
        "base64encode(§s)",
        "base64decode(base64encode(§s))",
        "jsonencode(§a)",
        "urlencode(§s)",
        "coalesce(§s, §s)",
        "element(§l, §n)",
        "§l[§n]",
        "lookup(§m, §s, §s)",
        "(§b ? §s : §s)",
        "(§b ? §n : §s)",
        "try(§m.a, §l[2], §s)",
        r#"try("n=${tonumber(§s)}", §s)"#,
        "tostring(§n)",
        "md5(§s)",
    ],
];
const NUMBERS: [&[&str]; 2] = [
    &["n", "0", "1", "2", "-1", "f", "ns[1]", "10"],
    &[
        "(§n + §n)",
        "(§n - §n * §n)",
        "(§n % 3)",
        "(§n / 4)",
        "-(§n)",
        "length(§s)",
        "length(§l)",
        "max(§n, §n)",
        "floor(§n)",
        "ceil(§n / 3)",
        "abs(§n)",
        "tonumber(§s)",
        "index(§l, §s)",
    ],
];
const BOOLS: [&[&str]; 2] = [
    &["yes", "no", "true"],
    &[
        "(§b && §b)",
        "(§b || §b)",
        "!§b",
        "(§s == §s)",
        r#"(§s != "")"#,
        "(§a == §a)",
        "(§n < §n)",
        "(length(§s) > 0)",
        "contains(§l, §s)",
        "can(§a)",
        "startswith(§s, §s)",
        "endswith(§s, §s)",
        "strcontains(§s, §s)",
        r#"can(regex("^[a-z]", §s))"#,
        "alltrue([§b, §b])",
        "anytrue([§b, §b])",
    ],
];
const LISTS: [&[&str]; 2] = [
    &["l", "[]", "tolist(l)", "os[*].name", "keys(m)"],
    &[
        "[§s, §s]",
        "concat(§l, §l)",
        "compact(§l)",
        "distinct(§l)",
        "sort(§l)",
        "reverse(§l)",
        "flatten([§l, §s, [§l]])",
        r#"split(" ", §s)"#,
        r#"split("\n", §s)"#,
        "slice(§l, 0, §n)",
        "[for x in §l : upper(x) if §b]",
        r#"[for k, v in §m : "${k}=${v}"]"#,
        "values(§m)",
        "tolist(toset(§l))",
        r#"formatlist("%s/%s", §l, §s)"#,
        "coalescelist(§l, §l)",
        "(§b ? §l : §l)",
        r#"regexall("[a-z]+", §s)"#,
        "§s[*]",
    ],
];
const MAPS: [&[&str]; 2] = [
    &["m", "{}", "tomap(m)", "os[0].tags"],
    &[
        "{ a = §s, (§s) = §s }",
        "merge(§m, §m)",
        "{ for x in §l : x => §s }",
        "{ for k, v in §m : k => v if §b }",
        "zipmap(§l, §l)",
        "(§b ? §m : §m)",
        "jsondecode(jsonencode(§m))",
    ],
];
const FRAGMENTS: [&str; 22] = [
    "\n",
    "\n",
    "\n\n",
    "\n  ",
    "\n    ",
    "\n\t",
    " ",
    "  ",
    "word",
    "echo $HOME ",
    "100% ",
    "$${x}",
    "%%{y}",
    "\\n",
    "\"q\"",
    "é",
    "${s}",
    "${~ t}",
    "${e ~}",
    "${~ n ~}",
    "END x",
    "# c",
];

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn any(&mut self, depth: usize) -> String {
        let forms = self.pick(&[STRINGS, STRINGS, NUMBERS, BOOLS, LISTS, MAPS]);
        match self.below(10) {
            0 if depth == 3 => format!("yamlencode({})", self.any(2)),
            1 if depth == 3 => format!("yamldecode(yamlencode([{}]))", self.any(2)),
            _ => self.of(forms, depth),
        }
    }

    pub fn string(&mut self, depth: usize) -> String {
        self.of(STRINGS, depth)
    }

    fn of(&mut self, [leaves, branches]: [&[&str]; 2], depth: usize) -> String {
        let is_leaf = depth == 0 || (depth < 3 && self.below(3) == 0);
        let mut parts = self.pick(if is_leaf { leaves } else { branches }).split('§');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            text += &match &part[..1] {
                "s" => self.of(STRINGS, depth - 1),
                "n" => self.of(NUMBERS, depth - 1),
                "b" => self.of(BOOLS, depth - 1),
                "l" => self.of(LISTS, depth - 1),
                "m" => self.of(MAPS, depth - 1),
                _ => self.any(depth - 1),
            };
            text += &part[1..];
        }
        text
    }

    fn tag(&mut self, content: &str) -> String {
        format!("%{{{} {content} {}}}", self.pick(&["", "", "~"]), self.pick(&["", "~"]))
    }

    pub fn template(&mut self, depth: usize) -> String {
        let mut text = self.pick(&["", "  ", "    "]).to_owned();
        for _ in 0..self.below(7) {
            let condition = self.pick(&["if yes", "if no"]);
            let tags: &[&str] = match self.below(12) {
                0 if depth > 0 => &[condition, "endif"],
                1 if depth > 0 => &[condition, "else", "endif"],
                2 if depth > 0 => &["for s in l", "endfor"],
                _ => &[],
            };
            for (index, tag) in tags.iter().enumerate() {
                text += &if index > 0 { self.template(depth - 1) } else { String::new() };
                text += &self.tag(tag);
            }
            text += self.pick(&FRAGMENTS);
        }
        text
    }
}
