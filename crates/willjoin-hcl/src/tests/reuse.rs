//! A result that is reused is the one that a second evaluation would give.

use super::{evaluate, outputs, real, tree};
use crate::Settings;

/// Large enough that whatever goes through it counts as costly.
const LARGE: &str = r#"locals {
  m     = { for n in range(80) : "k${n}" => { size = n, zone = "z${n % 3}" } }
  zones = { for zone in ["z0", "z1", "z2"] : zone => { for k, v in local.m : k => v if v.zone == zone } }
}
"#;

#[test]
fn loops_instances_and_templates_agree_with_terraform() {
    let main = LARGE.to_owned()
        + r#"
        output "invariant" { value = [for k in ["k1", "no", "k79", "k80"] : contains(keys(local.m), k)] }
        output "outer" { value = [for a in range(4) : [for b in range(4) : sum([for v in local.m : v.size * a]) + b]] }
        output "shadowed" { value = [for a in range(4) : [for a in [a + 1, a + 1, a] : sum([for v in local.m : a])]] }
        output "in_turns" { value = [for v in local.m : keys(local.zones[v.zone])[0]] }
        output "branches" { value = [for v in local.m : length(v.size % 2 == 0 ? local.m : {})] }
        output "searches" {
          value = [for x in [0, -0, 3, "3", 500, [1]] : [contains(concat(range(40), range(40)), x), try(index(concat(range(40), range(40)), x), "no")]]
        }
        locals { forms = ["sum", "length", "sum", "length", "length", "sum"] }
        locals { templates = [for f in local.forms : "=$${${f}([for v in m : v.size])}"] }
        output "strings" { value = [for t in local.templates : templatestring(t, { m = local.m })] }
        output "files" { value = [for zone in ["z0", "z0", "z0", "z1", "z0"] : templatefile("t", { m = local.zones[zone] })] }
        module "each" {
          source = "./each"
          count  = 6
          all    = count.index == 4 ? local.zones.z1 : local.m
          factor = count.index < 3 ? 1 : 2
        }
        output "modules" { value = module.each[*].total }"#;
    let module = r#"
        variable "all" { type = map(object({ size = number })) }
        variable "factor" {}
        locals { sizes = values(var.all)[*].size }
        output "total" { value = sum([for size in local.sizes : size * var.factor]) }"#;
    let template = "%{ for k, v in m }${index(keys(m), k)}${k} %{ endfor }";
    let files = tree(&[("main.tf", &main), ("each/main.tf", module), ("t", template)]);
    let expected = real::apply("terraform", &files, &Settings::default());
    for (name, value) in outputs(&files, Settings::default(), false) {
        let (theirs, ours) = real::comparable(&expected[&name], &value.unwrap());
        assert_eq!(ours, theirs, "output `{name}`");
    }
}

#[test]
fn a_reused_result_is_as_doubtful_and_as_secret_as_the_first() {
    let each = |body: &str| {
        let output = format!("output \"o\" {{ value = [for n in range(6) : {body}] }}");
        let value = evaluate(&format!("{LARGE}variable \"u\" {{}}\n{output}")).unwrap();
        value.items().unwrap().to_vec()
    };
    // The index may fail once it is known, so `can` is never certain.
    let trials = each("can([for v in local.m : local.m[var.u]])");
    assert!(trials.iter().all(|trial| trial.is_unknown()));

    let joined = each(r#"join(",", keys(n == 4 ? sensitive(local.m) : local.m))"#);
    let secret: Vec<bool> = joined.iter().map(|text| text.is_sensitive()).collect();
    assert_eq!(secret, [false, false, false, false, true, false]);
}

#[test]
fn work_that_each_element_repeats_stays_under_the_limit_on_steps() {
    let large = LARGE.replace("range(80)", "range(1000)");
    for repeated in [
        "contains(keys(local.m), k)",
        "values(local.m)[index(keys(local.m), k)].size == v.size",
        "contains([for other in local.m : other.size], v.size)",
        "contains(values(local.m)[*].size, v.size)",
        "length(v.size < 0 ? {} : local.m) > 0",
        "contains(keys(merge(local.zones[v.zone], local.m)), k)",
    ] {
        let found = format!("length([for k, v in local.m : k if {repeated}])");
        let value = evaluate(&format!("{large}output \"o\" {{ value = {found} }}"));
        let value = value.unwrap_or_else(|error| panic!("{repeated}: {error}"));
        assert_eq!(value.equals(&1000.into()), Some(true), "{repeated}");
    }
}
