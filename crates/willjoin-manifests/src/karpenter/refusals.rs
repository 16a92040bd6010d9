//! What the CRDs of Karpenter v1 refuse. Their source is `pkg/apis` in aws/karpenter-provider-aws.

use willjoin_boot::tree::Node;
use willjoin_model::karpenter::{NodePool, Requirement};
use willjoin_model::{NodeGroup, Span, Text, spelling};

use crate::{Reader, items_at};

const FAMILIES: [&str; 7] =
    ["AL2", "AL2023", "Bottlerocket", "Custom", "Windows2019", "Windows2022", "Windows2025"];
const OPERATORS: [&str; 8] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"];
/// The labels that a pool may name under karpenter.k8s.aws.
const AWS_LABELS: &str = "capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type \
     ec2nodeclass instance-accelerator-count instance-accelerator-manufacturer \
     instance-accelerator-name instance-capability-flex instance-category instance-cpu \
     instance-cpu-manufacturer instance-cpu-sustained-clock-speed-mhz instance-ebs-bandwidth \
     instance-encryption-in-transit-supported instance-family instance-generation \
     instance-gpu-count instance-gpu-manufacturer instance-gpu-memory instance-gpu-name \
     instance-hypervisor instance-local-nvme instance-memory instance-network-bandwidth \
     instance-size instance-tenancy nitro-sandbox placement-group-id placement-group-partition";
const NOT_ADDED_SINCE: &str = "no newer release of Karpenter has added it";
const NOT_PATCHED: &str = "nothing patches it in before it is applied";

struct Refusal {
    span: Option<Span>,
    reason: String,
    cure: String,
    assumes: Option<&'static str>,
}

impl Refusal {
    fn new(span: Option<Span>, reason: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { span, reason: reason.into(), cure: cure.into(), assumes: None }
    }

    fn assuming(self, assumption: &'static str) -> Self {
        Self { assumes: Some(assumption), ..self }
    }
}

fn is_v1(document: &Node) -> bool {
    document.text_at("apiVersion").is_some_and(|version| version.shape().ends_with("/v1"))
}

fn of_alias(alias: &Text, family: Option<&Text>) -> Option<Refusal> {
    let (shown, span) = (alias.quote(), alias.span());
    let Some((name, version)) = alias.shape().split_once('@') else {
        let reason = format!("the alias `{shown}` is not `family@version`");
        return alias.known().map(|_| {
            Refusal::new(span, reason, "add `@` and a release of the image, or `@latest`")
        });
    };
    alias.narrow(name).known()?;
    let Some(own) = FAMILIES.iter().find(|own| own.to_lowercase() == name && **own != "Custom")
    else {
        let refusal = Refusal::new(
            span,
            format!("the alias `{shown}` is of no family"),
            "start it with `al2023`, `bottlerocket`, `al2` or a `windows` family",
        );
        return Some(refusal.assuming(NOT_ADDED_SINCE));
    };
    if name.starts_with("windows") && alias.known().is_some() && version != "latest" {
        return Some(Refusal::new(
            span,
            "a Windows alias can only be `@latest`",
            "write `@latest`, or select the image by its name",
        ));
    }
    let family =
        family.filter(|family| family.known().is_some_and(|it| it != *own && it != "Custom"))?;
    let reason = format!("`amiFamily` is {}, and its alias is for {own}", family.quote());
    Some(Refusal::new(family.span(), reason, "remove `amiFamily`, which the alias implies"))
}

fn of_label(key: &Text) -> Option<Refusal> {
    let (domain, name) = key.known()?.split_once('/')?;
    let restricted = |cure: &str| {
        Refusal::new(key.span(), format!("the label `{}` is restricted", key.quote()), cure)
    };
    match (domain, name) {
        ("kubernetes.io", "hostname") => Some(restricted("remove it")),
        ("karpenter.sh", "capacity-type") => None,
        ("karpenter.sh", _) => Some(restricted(
            "of the labels under karpenter.sh, a pool may name only `capacity-type`",
        )),
        ("karpenter.k8s.aws", _) if AWS_LABELS.split_whitespace().any(|own| own == name) => None,
        ("karpenter.k8s.aws", _) => {
            Some(match spelling::nearest(name, AWS_LABELS.split_whitespace()) {
                Some(near) => restricted(&format!("write `{domain}/{near}`")),
                None => {
                    restricted("use one of Karpenter's well-known labels, or a domain of your own")
                        .assuming(NOT_ADDED_SINCE)
                }
            })
        }
        _ => None,
    }
}

fn of_requirement(requirement: &Requirement) -> Option<Refusal> {
    let Requirement { operator, values, .. } = requirement;
    let refusal = |reason: String, cure: &str| Some(Refusal::new(operator.span(), reason, cure));
    let is_one_number =
        matches!(&values[..], [only] if only.known().is_none_or(|it| it.parse::<u64>().is_ok()));
    match operator.known()? {
        "In" if values.is_empty() => {
            refusal("`In` has no `values`".to_owned(), "list them, or use `Exists`")
        }
        "Gt" | "Lt" | "Gte" | "Lte" if !is_one_number => {
            refusal(format!("`{}` takes one whole number", operator.quote()), "give one, in quotes")
        }
        known if OPERATORS.contains(&known) => None,
        _ => refusal(
            format!("there is no operator `{}`", operator.quote()),
            &format!("use one of {}", OPERATORS.join(", ")),
        ),
    }
}

impl Reader<'_> {
    fn report_all(
        &mut self,
        refusals: Vec<Refusal>,
        kind: &str,
        fallback: &Span,
        group: Option<&str>,
    ) {
        for Refusal { span, reason, cure, assumes } in refusals {
            let reason = format!("Karpenter's CRD refuses the {kind}: {reason}");
            let fault = self.report(span.unwrap_or_else(|| fallback.clone()), reason, &cure);
            fault.groups.extend(group.map(str::to_owned));
            fault.assumes.extend(assumes.map(str::to_owned));
        }
    }

    /// A patch has only some fields, so one is missed only in a class that has both of its selectors.
    fn missing_from_class(&self, spec: &Node) -> Option<Refusal> {
        let has = |key: &str| spec.get(key).is_some() || spec.may_hide(key);
        let terms = items_at(spec, "amiSelectorTerms");
        let has_alias =
            terms.iter().any(|term| term.get("alias").is_some() || term.may_hide("alias"));
        let refusal = if !has("subnetSelectorTerms") || !has("securityGroupSelectorTerms") {
            return None;
        } else if !has("amiSelectorTerms") {
            Refusal::new(
                self.site(spec, "amiFamily"),
                "it has no `amiSelectorTerms`, which v1 requires",
                "add a term with an `alias`, such as `al2023@latest`",
            )
        } else if !terms.is_empty() && !has_alias && !has("amiFamily") {
            Refusal::new(
                self.site(spec, "amiSelectorTerms"),
                "it has neither an alias nor `amiFamily`",
                "set `amiFamily` to that of the images",
            )
        } else if !has("role") && !has("instanceProfile") {
            Refusal::new(
                None,
                "it has neither `role` nor `instanceProfile`",
                "name the nodes' role",
            )
        } else {
            return None;
        };
        let is_applied_as_it_is = !self.manifest.address.is_empty();
        Some(if is_applied_as_it_is { refusal } else { refusal.assuming(NOT_PATCHED) })
    }

    pub(super) fn refuse_class(&mut self, document: &Node, spec: &Node, group: &NodeGroup) {
        if !is_v1(document) {
            return;
        }
        let mut refusals = Vec::from_iter(self.missing_from_class(spec));
        let (terms, family) = (items_at(spec, "amiSelectorTerms"), spec.text_at("amiFamily"));
        if let Some(family) =
            family.filter(|it| it.known().is_some_and(|name| !FAMILIES.contains(&name)))
        {
            let reason = format!("there is no `amiFamily` {}", family.quote());
            let refusal =
                Refusal::new(family.span(), reason, format!("use one of {}", FAMILIES.join(", ")));
            refusals.push(refusal.assuming(NOT_ADDED_SINCE));
        }
        for term in terms {
            let Some(alias) = term.text_at("alias") else { continue };
            refusals.extend(of_alias(alias, family));
            if terms.len() > 1 || term.entries().len() > 1 {
                refusals.push(Refusal::new(
                    alias.span(),
                    "an alias must be the only term of `amiSelectorTerms`",
                    "keep the alias, or the other terms",
                ));
            }
        }
        if ["role", "instanceProfile"]
            .iter()
            .all(|key| spec.text_at(key).is_some_and(Text::is_filled))
        {
            refusals.push(Refusal::new(
                self.site(spec, "instanceProfile"),
                "it has both `role` and `instanceProfile`",
                "keep one",
            ));
        }
        self.report_all(refusals, "class", &group.declared, Some(&group.address));
    }

    pub(super) fn refuse_pool(&mut self, document: &Node, spec: &Node, pool: &NodePool) {
        let keys = pool
            .labels
            .iter()
            .map(|(key, _)| key)
            .chain(pool.requirements.iter().map(|it| &it.key));
        let mut refusals: Vec<Refusal> = keys.filter_map(of_label).collect();
        refusals.extend(pool.requirements.iter().filter_map(of_requirement));
        let lacks = |key: &str| {
            spec.get("nodeClassRef").is_some_and(|it| it.get(key).is_none() && !it.may_hide(key))
        };
        if is_v1(document)
            && spec.get("requirements").is_some()
            && (lacks("group") || lacks("kind"))
        {
            let cure = "add `group: karpenter.k8s.aws` and `kind: EC2NodeClass`";
            let refusal = Refusal::new(
                self.site(spec, "nodeClassRef"),
                "its `nodeClassRef` needs a `group` and a `kind`",
                cure,
            );
            refusals.push(refusal.assuming(NOT_PATCHED));
        }
        self.report_all(refusals, "pool", &pool.span, None);
    }
}
