//! Gives whole configurations to real Terraform or OpenTofu and to the evaluator, and compares the outputs.

use willjoin_model::{SourceFile, Span, Text};

use super::evaluate;
use super::{outputs, real, tree};
use crate::Settings;
use crate::config::variables::VariableArgument;
use crate::syntax::{self, Source};
use crate::value::misfit;

fn agree(program: &str, files: &[(&str, &str)], settings: Settings) {
    let files = tree(files);
    let expected = real::apply(program, &files, &settings);
    let ours = outputs(&files, settings, program == "tofu");
    assert_eq!(ours.len(), expected.as_object().unwrap().len());
    for (name, value) in ours {
        let value = value.unwrap_or_else(|error| panic!("{name}: {error} at {:?}", error.span));
        let (theirs, ours) = real::comparable(&expected[&name], &value);
        assert_eq!(ours, theirs, "output `{name}`");
    }
}

#[test]
fn variables_take_values_in_terraform_s_order() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let declarations: String = names
        .iter()
        .map(|name| format!("variable \"{name}\" {{ default = \"default\" }}\n"))
        .collect();
    let main = declarations
        + r#"
        variable "list"   { type = list(number) }
        variable "plain"  {}
        variable "number" { type = number }
        variable "map"    { default = { kept = false } }
        output "all" { value = [var.a, var.b, var.c, var.d, var.e, var.f, var.g, var.h, var.list, var.plain, var.number, var.map] }"#;
    let from = |first: usize, value: &str| {
        names[first..].iter().map(|name| format!("{name} = \"{value}\"\n")).collect::<String>()
    };
    let value = |name: &str, value: &str| VariableArgument::Value {
        name: name.into(),
        value: value.into(),
    };
    let mut settings = Settings::default();
    settings
        .environment
        .extend(names[1..].iter().map(|name| (format!("TF_VAR_{name}"), "environment".to_owned())));
    settings.environment.insert("TF_VAR_list".into(), "[1, \"2\"]".into());
    settings.variables = vec![
        value("g", "early"),
        VariableArgument::File("named.tfvars".into()),
        value("h", "late"),
        value("plain", "[1]"),
        value("number", "07"),
    ];
    let files = [
        ("main.tf", &*main),
        ("terraform.tfvars", &(from(2, "tfvars") + "map = { other = 1 }\nundeclared = 1\n")),
        ("terraform.tfvars.json", r#"{"d": "json ${literal}", "e": "json"}"#),
        ("a.auto.tfvars", &from(4, "auto a")),
        ("b.auto.tfvars.json", r#"{"f": "auto b"}"#),
        ("named.tfvars", &from(6, "named")),
        ("unnamed.tfvars", &from(0, "never loaded")),
    ];
    agree("terraform", &files, settings);
}

#[test]
fn type_constraints_convert_and_fill_in_defaults() {
    let main = r#"
        variable "groups" {
          type = map(object({
            size   = optional(number, 1)
            name   = optional(string)
            disk   = optional(object({ type = optional(string, "gp3"), size = optional(number) }), {})
            extra  = optional(object({ on = optional(bool, true) }))
            parts  = optional(list(object({ content = string, type = optional(string) })), [])
            labels = optional(map(string), {})
          }))
          default = {
            a = {}
            b = { size = null, name = 5, disk = { size = "20" }, extra = {}, parts = [{ content = "x" }], dropped = 1 }
          }
        }
        variable "any"   {
          type    = map(any)
          default = { a = 1, b = "x" }
        }
        variable "set" {
          type    = set(string)
          default = [2, 10, 2]
        }
        variable "pair" {
          type    = tuple([string, object({ a = optional(number, 4) })])
          default = [1, {}]
        }
        module "child" {
          source   = "./child"
          nullable = null
          strict   = null
        }
        output "all" { value = [var.groups, var.any, var.set, var.pair, module.child.both] }"#;
    let child = r#"
        variable "nullable" {
          type    = string
          default = "unused"
        }
        variable "strict" {
          default  = "used"
          nullable = false
        }
        output "both" { value = [var.nullable, var.strict] }"#;
    agree("terraform", &[("main.tf", main), ("child/main.tf", child)], Settings::default());
}

#[test]
fn modules_and_resources_repeat() {
    let main = r#"
        module "counted" {
          source = "./modules/echo"
          count  = 2
          text   = "n${count.index}"
        }
        module "keyed" {
          source   = "./modules/echo"
          for_each = { x = 1, y = 2 }
          text     = "${each.key}${each.value}"
        }
        module "none" {
          source = "./modules/echo"
          count  = 0
          text   = ""
        }
        resource "terraform_data" "each" {
          for_each = toset(["b", "a"])
          input    = upper(each.value)
        }
        output "counted" { value = module.counted[*].text }
        output "keyed"   { value = { for key, child in module.keyed : key => merge(child, { more = 1 }) } }
        output "none"    { value = [one(module.none[*].text), try(module.none[0].text, "absent"), length(module.none)] }
        output "data"    { value = [for item in terraform_data.each : item.output] }
        output "places"  { value = [path.module, path.root, terraform.workspace] }"#;
    let echo = r#"
        variable "text" {}
        module "inner" { source = "../inner" }
        output "text"   { value = templatefile("${path.module}/t.tpl", { text = var.text }) }
        output "folder" { value = [path.module, module.inner.folder] }"#;
    let files = [
        ("main.tf", main),
        ("modules/echo/main.tf", echo),
        ("modules/echo/t.tpl", "<${text}>"),
        ("modules/inner/main.tf", r#"output "folder" { value = path.module }"#),
    ];
    agree("terraform", &files, Settings::default());
}

#[test]
fn override_json_and_tofu_files_load_as_each_tool_loads_them() {
    let json = r#"{
        "//": "a comment",
        "variable": {"typed": {"type": "list(object({a = optional(number, 7)}))", "default": [{}]}, "literal": {"default": "${no}"}},
        "locals": [{"kept": "${[1, 2]}", "//": "x"}, {"text": "a\n$${b} ${upper(\"c\")} %{ if true ~} d%{ endif }", "keys": {"${local.a}": null}}],
        "resource": {"terraform_data": {"j": {"count": 1, "input": "${count.index}"}}},
        "output": {"json": {"value": ["${var.typed}", "${var.literal}", "${local.kept}", "${local.text}", "${local.keys}", "${terraform_data.j[0].output}"]}}
    }"#;
    let main = "\u{feff}locals {\r\n  a = \"base\"\r\n  b = \"base\"\r\n  c = <<-E\r\n    \
                base\r\n  E\r\n}\r\nvariable \"v\" {\r\n  type = string\r\n  default = \
                1\r\n}\r\noutput \"all\" { value = [local.a, local.b, local.c, local.tool, var.v] \
                }";
    let files = [
        ("main.tf", main),
        (
            "a_override.tf",
            "locals {\n a = \"first\"\n b = \"first\"\n}\nvariable \"v\" { default = 2 }",
        ),
        ("override.tf.json", r#"{"locals": {"a": "second"}}"#),
        ("json.tf.json", json),
        ("tool.tf", r#"locals { tool = "terraform" }"#),
        ("tool.tofu", r#"locals { tool = "tofu" }"#),
        (".hidden.tf", "not ( parsed"),
        ("backup.tf~", "not ( parsed"),
    ];
    agree("terraform", &files, Settings::default());
    agree("tofu", &files, Settings::default());
}

#[test]
fn cloudinit_documents_have_the_provider_s_bytes() {
    let main = r##"
        data "cloudinit_config" "plain" {
          gzip          = false
          base64_encode = false
          part { content = "first\r\n" }
          dynamic "part" {
            for_each = { b = "#!/bin/sh\necho b", a = "#cloud-config\n" }
            iterator = item
            content {
              content      = item.value
              content_type = "text/x-shellscript"
              filename     = "${item.key}.sh"
              merge_type   = item.key == "a" ? "list(append)" : null
            }
          }
          part {
            content      = ""
            content_type = "application/node.eks.aws"
            filename     = ""
          }
        }
        data "cloudinit_config" "encoded" {
          count    = 1
          gzip     = false
          boundary = "//"
          part { content = "é" }
        }
        output "plain"   { value = data.cloudinit_config.plain.rendered }
        output "encoded" { value = data.cloudinit_config.encoded[0].rendered }"##;
    agree("terraform", &[("main.tf", main)], Settings::default());
}

#[test]
fn a_value_is_a_misfit_just_where_terraform_cannot_convert_it() {
    const TYPES: &str = "string number bool list(string) set(number) map(string) map(bool) \
        list(any) map(any) map(list(string)) object({}) object({key=string,value=optional(string)}) \
        map(object({key=string,value=optional(number)})) list(object({key=optional(string)}))";
    const VALUES: &str = r#"null 1 0 1.5 true "" "x" "2" "1" "1e3" "-.5" "0x10" "true" "True" [] {}
        ["x"] [1,"2"] [true] [null] [["x"]] [{}] [{key="x"}] [{key=[]}] ["x",{}] toset(["x"])
        tolist([]) tomap({}) {key="x"} {key=null} {key=1,other=[]} {value="x"} tomap({key="x"})
        tomap({value="x"}) {a={key="x"}} {a={key="x",value="y"}} {a={value=1}} {a=null} {a=["x"]}
        {a="x",b=["y"]} {a=true,b="false"}"#;
    let pairs: Vec<(&str, &str)> = TYPES
        .split_whitespace()
        .flat_map(|ty| VALUES.split_whitespace().map(move |value| (ty, value)))
        .collect();
    let trials: String =
        pairs.iter().map(|(ty, value)| format!("can(convert({value}, {ty})),\n")).collect();
    let main = format!("output \"fits\" {{\n  value = [\n{trials}]\n}}\n");
    let real = real::apply("terraform", &tree(&[("main.tf", &main)]), &Settings::default());

    let nowhere = Span::new(&SourceFile::new("", "", true), 0..0);
    for (index, (ty, written)) in pairs.into_iter().enumerate() {
        let source = Source { text: &Text::new(ty), fallback: &nowhere };
        let constraint = syntax::parse_expression(source).unwrap().tree;
        let value = evaluate(&format!("output \"x\" {{\n  value = {written}\n}}\n")).unwrap();
        let fits = misfit::find(&value, &constraint).is_none();
        // What an `any` must unify is not looked into.
        if !(fits && ty.contains("any")) {
            assert_eq!(real["fits"]["value"][index], fits, "{written} as {ty}");
        }
    }
}
