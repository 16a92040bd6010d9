use willjoin_boot::sequence::Phase;
use willjoin_model::{Edit, HOLE, Remedy, Text, spelling};

use super::bad_node_label::is_valid_value;
use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::fixes::literal;
use crate::node::Node;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-taint",
    severity: Severity::Error,
    summary: "A taint is misspelt, malformed or repeated",
    explanation: r#"kubelet and the EKS API spell effects differently, and each refuses the other's.

| For | Form |
|---|---|
| kubelet's `--register-with-taints`, and Bottlerocket | `key=value:NoSchedule`, `PreferNoSchedule` or `NoExecute` |
| A managed group's `taint` | `NO_SCHEDULE`, `PREFER_NO_SCHEDULE` or `NO_EXECUTE` |

kubelet also refuses a taint with no effect, and a trailing comma. The API server refuses a node
that has two taints with the same key and effect."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "invalid taint effect",
        "invalid taint spec",
        "taints must be unique by key and effect pair",
    ],
    stage: Stage::Content,
    check: |context| during(Phase::Kubelet, check(context)),
};

const KUBELET_EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const API_EFFECTS: [&str; 3] = ["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"];

fn spelling_help(effect: &str, effects: [&'static str; 3]) -> String {
    spelling::nearest(effect, effects).map_or_else(
        || format!("end it with one of {}", effects.join(", ")),
        |near| format!("write `{near}`"),
    )
}

fn respelt(effect: &Text, effects: [&'static str; 3]) -> Option<Remedy> {
    let meant = spelling::nearest(effect.known()?, effects)?;
    Some(Remedy::new(format!("write `{meant}`"), [Edit::replace(&literal::exact(effect)?, meant)]))
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        let for_api =
            node.group.taints.iter().map(|taint| &taint.effect).filter(|effect| {
                effect.known().is_some_and(|effect| !API_EFFECTS.contains(&effect))
            });
        let refused = for_api.map(|effect| {
            let draft = Draft::error(
                Outcome::Rejected,
                node.place(effect),
                format!("the EKS API refuses the taint effect `{}`", effect.quote()),
            );
            draft
                .help(spelling_help(effect.shape(), API_EFFECTS))
                .remedy(respelt(effect, API_EFFECTS))
        });
        refused.chain(
            node.kubelet.taints.iter().enumerate().filter_map(|(index, taint)| {
                for_kubelet(node, taint, &node.kubelet.taints[..index])
            }),
        )
    })
}

fn for_kubelet(node: &Node<'_>, taint: &Text, earlier: &[Text]) -> Option<Draft> {
    let identity = |taint: &Text| {
        taint.known().map(|taint| {
            (
                taint.split(['=', ':']).next().map(str::to_owned),
                taint.rsplit(':').next().map(str::to_owned),
            )
        })
    };
    let (why, help) = match taint.shape().split(':').collect::<Vec<_>>()[..] {
        [","] => {
            ("kubelet refuses the comma that ends its taints".to_owned(), "remove it".to_owned())
        }
        [.., last] if last.contains(HOLE) => return None,
        [pair, effect] if KUBELET_EFFECTS.contains(&effect) => match pair.split_once('=') {
            Some((_, value)) if !is_valid_value(value) => (
                format!("kubelet refuses the value in the taint `{}`", taint.quote()),
                "use letters, digits, `-`, `_` and `.`".to_owned(),
            ),
            _ if identity(taint).is_some()
                && earlier.iter().any(|other| identity(other) == identity(taint)) =>
            {
                (
                    format!(
                        "the API server refuses `{}` as a duplicate, since taints must be unique \
                         by key and effect",
                        taint.quote()
                    ),
                    "give each its own key".to_owned(),
                )
            }
            _ => return None,
        },
        [.., effect] => (
            format!(
                "kubelet refuses the taint `{}`, which is not `key=value:Effect`",
                taint.quote()
            ),
            spelling_help(effect, KUBELET_EFFECTS),
        ),
        [] => return None,
    };
    let remedy = taint
        .shape()
        .rsplit_once(':')
        .and_then(|(_, effect)| respelt(&taint.narrow(effect), KUBELET_EFFECTS));
    Some(
        node.error(Outcome::NeverJoins, taint, format!("the node never joins: {why}"))
            .help(help)
            .remedy(remedy),
    )
}
