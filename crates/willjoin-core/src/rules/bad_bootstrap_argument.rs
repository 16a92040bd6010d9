use willjoin_boot::arguments::{BootstrapCall, OPTIONS};
use willjoin_model::{KubernetesVersion, Text, spelling};

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage};
use crate::finding::Draft;
use crate::node::Node;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-bootstrap-argument",
    severity: Severity::Error,
    summary: "`bootstrap.sh` refuses an argument, or drops it without a word",
    explanation: r#"Every option of `bootstrap.sh` is an exact word followed by one value. After the cluster's name,
anything else is dropped: `--flag=value`, a misspelt option, a kubelet flag, and every word but
the first of an unquoted `--kubelet-extra-args`.

It exits, and the node never joins, on a last option with no value; a runtime other than
`containerd` from Kubernetes 1.24; an `--ip-family` that is unknown or at odds with the service
range; `--enable-local-outpost true` without `--cluster-id`; and an unknown `--local-disks` mode.

Of several `--kubelet-extra-args` only the last counts. An eviction threshold outside quotes, as in
`memory.available<100Mi`, is a redirection to the shell, which then does not run the script at all."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "ERROR: containerd is the only supported container runtime",
        "Invalid --ip-family",
        "$2: unbound variable",
        "Valid disk setup options",
    ],
    stage: Stage::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        let step = node.bootstrap().map(|(script, at)| &script.steps[at])?;
        let call = BootstrapCall::of(step);
        if let Some(file) = step
            .input_file
            .as_ref()
            .filter(|file| file.shape().starts_with(|c: char| c.is_ascii_digit()))
        {
            let message = format!(
                "the node never joins: the shell takes `<{}` for a file to read, finds none, and \
                 does not run bootstrap.sh",
                file.quote()
            );
            let help = "keep the `<` inside quotes; @pulumi/eks adds single quotes only around \
                        two or more flags, and a quote of your own ends them";
            return Some(node.error(Outcome::NeverJoins, file, message).help(help));
        }
        if let Some((word, why, help)) = refusal(node, &call) {
            return Some(
                node.error(
                    Outcome::NeverJoins,
                    word,
                    format!("the node never joins: bootstrap.sh exits, as {why}"),
                )
                .help(help),
            );
        }
        if let [.., lost, _] = &step
            .arguments()
            .array_windows()
            .filter(|[name, _]| name.shape() == "--kubelet-extra-args")
            .collect::<Vec<_>>()[..]
            && lost[1].known().is_some_and(|flags| !flags.trim().is_empty())
        {
            let draft = node.warning(
                Outcome::Ignored,
                &lost[1],
                "these flags are lost: bootstrap.sh keeps only its last `--kubelet-extra-args`",
            );
            return Some(draft.help(
                "give all flags in one argument; labels and taints that a module adds take one too",
            ));
        }
        let is_named = call.positionals.first().is_some_and(|name| !name.shape().starts_with('-'));
        let dropped = call
            .positionals
            .iter()
            .skip(1)
            .find(|word| word.shape().starts_with('-') && word.span().is_some())
            .filter(|_| is_named)?;
        let name = dropped.shape().split('=').next().unwrap_or_default();
        let options = || OPTIONS.iter().map(|(option, _)| *option);
        let help = match options()
            .find(|option| *option == name)
            .or_else(|| spelling::nearest(name, options()))
        {
            Some(option) => format!("write `{option} VALUE`, with a space"),
            None => "put kubelet's flags together in one quoted argument: `--kubelet-extra-args \
                     '--a=1 --b=2'`"
                .to_owned(),
        };
        Some(
            node.warning(
                Outcome::Ignored,
                dropped,
                format!(
                    "bootstrap.sh does not know `{}`, and silently ignores it",
                    dropped.quote()
                ),
            )
            .help(help),
        )
    })
}

fn refusal<'c>(
    node: &Node<'_>,
    call: &BootstrapCall<'c>,
) -> Option<(&'c Text, String, &'static str)> {
    if let Some(option) = call.dangling {
        return Some((
            option,
            format!("`{}` has no value", option.quote()),
            "give it a value; an empty variable that is not in quotes is no argument at all",
        ));
    }
    let not_one_of = |option: &str, allowed: &[&str]| {
        call.value(option).filter(|value| {
            value.known().is_some_and(|value| !allowed.contains(&value.to_lowercase().as_str()))
        })
    };
    let has = |option: &str| call.value(option).is_some();
    let is = |option: &str, wanted: &str| {
        call.value(option).filter(|value| value.shape().eq_ignore_ascii_case(wanted))
    };
    let lacks_docker =
        node.group.kubernetes_version.is_some_and(|version| version >= KubernetesVersion(24));
    let lacks_range = has("--b64-cluster-ca")
        && has("--apiserver-endpoint")
        && !has("--service-ipv6-cidr")
        && !has("--dns-cluster-ip")
        && !call.is_open();
    let refusals = [
        (
            not_one_of("--container-runtime", &["containerd"]).filter(|_| lacks_docker),
            "containerd is the only runtime from Kubernetes 1.24",
            "remove `--container-runtime`",
        ),
        (
            not_one_of("--ip-family", &["ipv4", "ipv6"]),
            "the IP family is neither ipv4 nor ipv6",
            "write `ipv4` or `ipv6`",
        ),
        (
            is("--ip-family", "ipv4").filter(|_| has("--service-ipv6-cidr")),
            "`--service-ipv6-cidr` needs the ipv6 family",
            "write `--ip-family ipv6`",
        ),
        (
            is("--ip-family", "ipv6").filter(|_| lacks_range),
            "ipv6 needs the service range when the endpoint is given",
            "add `--service-ipv6-cidr`",
        ),
        (
            is("--enable-local-outpost", "true")
                .filter(|_| !has("--cluster-id") && has("--apiserver-endpoint") && !call.is_open()),
            "a local outpost needs the cluster's id",
            "add `--cluster-id`",
        ),
        (
            not_one_of("--local-disks", &["raid0", "raid10", "mount", "none"]),
            "that is no mode for local disks",
            "write `raid0`, `raid10`, `mount` or `none`",
        ),
    ];
    refusals.into_iter().find_map(|(word, why, help)| Some((word?, why.to_owned(), help)))
}
