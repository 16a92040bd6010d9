use willjoin_boot::arguments::{BootstrapCall, OPTIONS};
use willjoin_model::{Part, Text, spelling};

use crate::findings::draft::Draft;
use crate::rules::kubelet::bad_kubelet_flag::WITHOUT_DOCKER;
use crate::rules::node::Node;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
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
range; `--enable-local-outpost true` with the endpoint and the certificate but no `--cluster-id`;
an unknown `--local-disks` mode; and `--help`. Only the IP family may be in capitals.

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
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        let Some((script, at)) = node.bootstrap() else { return Vec::new() };
        let call = BootstrapCall::of(&script.steps[at]);
        missing_docker(node, &call).into_iter().chain(first_fault(node, &call)).collect()
    })
}

fn missing_docker(node: &Node<'_>, call: &BootstrapCall<'_>) -> Option<Draft> {
    let runtime = call.value("--container-runtime").filter(|name| name.shape() == "dockerd")?;
    let message = format!(
        "the node never joins: bootstrap.sh exits, as containerd is the only runtime from Kubernetes {WITHOUT_DOCKER}"
    );
    let draft =
        node.error(Outcome::NeverJoins, runtime, message).help("remove `--container-runtime`");
    match node.group.kubernetes_version {
        Some(version) if version < WITHOUT_DOCKER => None,
        Some(_) => Some(draft),
        None => {
            Some(draft.assuming([format!("the node runs Kubernetes {WITHOUT_DOCKER} or later")]))
        }
    }
}

fn first_fault(node: &Node<'_>, call: &BootstrapCall<'_>) -> Option<Draft> {
    if let Some(file) = call.amount_read_as_file() {
        let message = format!(
            "the node never joins: the shell takes `<{}` for a file to read, finds none, and \
                 does not run bootstrap.sh",
            file.quote()
        );
        let help = Part::AboutPulumi(
            "keep the `<` inside quotes; @pulumi/eks adds single quotes only around \
                        two or more flags, and a quote of your own ends them",
        );
        return Some(node.error(Outcome::NeverJoins, file, message).help(help));
    }
    if let Some(draft) = refusal(node, call) {
        return Some(draft);
    }
    if let [.., lost, _] = &call
        .step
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
            format!("bootstrap.sh does not know `{}`, and silently ignores it", dropped.quote()),
        )
        .help(help),
    )
}

fn refusal(node: &Node<'_>, call: &BootstrapCall<'_>) -> Option<Draft> {
    let exits = |word: &Text, why: &str, help: &str| {
        let message = format!("the node never joins: bootstrap.sh exits, as {why}");
        Some(node.error(Outcome::NeverJoins, word, message).help(help))
    };
    let is_none_of = |value: &Text, allowed: &[&str]| {
        value.known().is_some_and(|value| !allowed.contains(&value))
    };
    if let Some(option) = call.dangling {
        let help = "give it a value; an empty variable that is not in quotes is no argument at all";
        return exits(option, &format!("`{}` has no value", option.quote()), help);
    }

    if let Some(runtime) = call.value("--container-runtime")
        && is_none_of(runtime, &["containerd", "dockerd"])
    {
        let help = "write `containerd`, in lower case, or remove `--container-runtime`";
        return exits(runtime, &format!("it knows no runtime `{}`", runtime.quote()), help);
    }

    // Unless it has both the certificate and the endpoint, the script asks EKS for what it lacks.
    let has = |option: &str| call.value(option).is_some();
    let is_certain_to_lack = |option: &str| {
        has("--b64-cluster-ca") && has("--apiserver-endpoint") && !has(option) && !call.is_open()
    };
    if let Some(family) = call.value("--ip-family") {
        let has_ipv6_range = call.value("--service-ipv6-cidr").is_some_and(Text::is_filled);
        match family.known().map(str::to_ascii_lowercase).as_deref() {
            Some("ipv4") if has_ipv6_range => {
                return exits(
                    family,
                    "`--service-ipv6-cidr` needs the ipv6 family",
                    "write `--ip-family ipv6`",
                );
            }
            Some("ipv6")
                if is_certain_to_lack("--service-ipv6-cidr") && !has("--dns-cluster-ip") =>
            {
                let why = "ipv6 needs the service range when the endpoint is given";
                return exits(family, why, "add `--service-ipv6-cidr`");
            }
            Some("ipv4" | "ipv6") | None => {}
            Some(_) => {
                return exits(
                    family,
                    "the IP family is neither ipv4 nor ipv6",
                    "write `ipv4` or `ipv6`",
                );
            }
        }
    }
    if let Some(is_outpost) = call.value("--enable-local-outpost")
        && is_outpost.shape() == "true"
        && is_certain_to_lack("--cluster-id")
    {
        return exits(is_outpost, "a local outpost needs the cluster's id", "add `--cluster-id`");
    }
    if let Some(mode) = call.value("--local-disks")
        && is_none_of(mode, &["raid0", "raid10", "mount", "none"])
    {
        return exits(
            mode,
            "that is no mode for local disks",
            "write `raid0`, `raid10`, `mount` or `none`",
        );
    }
    if let Some(word) = call.positionals.iter().find(|word| matches!(word.shape(), "-h" | "--help"))
    {
        return exits(word, "it only prints its help", "remove it");
    }
    None
}
