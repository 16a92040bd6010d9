//! The user data that a component writes for each OS.

use std::net::Ipv4Addr;

use willjoin_boot::node_config::{API_VERSION, MEDIA_TYPE};
use willjoin_model::{Encoding, Explanation, FaultKind, Hole, Os, Taint, Text, text};

use super::{Component, GivenCluster, V3, unknown};
use crate::emit::{self, joined};
use willjoin_model::resource::{Kind, Value};

const SCRIPT: &str = "text/x-shellscript; charset=\"us-ascii\"";

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Managed,
    AutoScaling,
    /// The node signals its stack when it is up.
    CloudFormation,
}

/// All that goes into one group's user data.
struct Recipe<'a> {
    args: &'a Value,
    cluster: &'a GivenCluster,
    flavour: Flavour,
    name: String,
    labels: Value,
    /// With a hole if there may be more.
    taints: (Vec<Taint>, Option<Text>),
}

fn text_of(value: &Value) -> Text {
    value.text().unwrap_or_default()
}

impl Component<'_> {
    /// In base64.
    pub(super) fn compose(
        &mut self,
        args: &Value,
        os: Os,
        flavour: Flavour,
        cluster: &GivenCluster,
    ) -> Value {
        if self.is_from(V3) {
            self.reject_for_os(args, os);
        }
        let (extra, script) = (args.get("nodeadmExtraOptions"), args.get("nodeUserData"));
        if [Os::Al2, Os::Bottlerocket].contains(&os) && extra.is_on() && !extra.items().is_empty() {
            let why = Explanation::new(
                format!("it is ignored on {os}, which has no nodeadm"),
                "remove it, or move to AL2023, which replaces the nodes and needs @pulumi/eks 3",
            );
            self.ignore(
                "nodeadmExtraOptions",
                &extra,
                &args.get("operatingSystem").or(args.get("amiType")),
                why,
            );
        }
        if os == Os::Al2 && flavour != Flavour::Managed && script.is_on() {
            self.report(FaultKind::WrappedScript(text_of(&script)), &script, None);
        }
        // Before version 3 a managed group leaves these to EKS alone.
        let own = if flavour == Flavour::Managed && !self.is_from(V3) {
            Value::default()
        } else {
            args.clone()
        };
        let name =
            self.stack[self.id].name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let recipe = Recipe {
            args,
            cluster,
            flavour,
            name,
            labels: own.get("labels"),
            taints: self.taints(&own.get("taints"), flavour),
        };
        let document = match os {
            Os::Al2 => recipe.for_bootstrap_sh(),
            Os::Al2023 => recipe.for_nodeadm(),
            Os::Bottlerocket => recipe.for_bottlerocket(),
            _ => return unknown("its OS is unknown, and the component writes for that"),
        };
        let keys = [
            "nodeUserData",
            "nodeadmExtraOptions",
            "bottlerocketSettings",
            "bootstrapExtraArgs",
            "kubeletExtraArgs",
            "amiId",
        ];
        let site =
            keys.iter().map(|key| args.get(key)).find(Value::is_on).and_then(|option| option.span);
        Value {
            from: cluster.name.from.clone(),
            ..Value::from(document.encode(Encoding::Base64)).at(site)
        }
    }

    fn taints(&mut self, given: &Value, flavour: Flavour) -> (Vec<Taint>, Option<Text>) {
        let taint = |key: Text, taint: &Value| Taint {
            key,
            value: text_of(&taint.get("value")),
            effect: text_of(&taint.get("effect")),
        };
        let more = given.gap().map(|hole| Text::hole(hole.clone()));
        let Kind::List(items, _) = &given.kind else {
            return (
                given.entries().iter().map(|(key, value)| taint(key.clone(), value)).collect(),
                more,
            );
        };
        let mut taints = Vec::new();
        for item in items.iter().filter(|_| flavour == Flavour::Managed) {
            let (effect, mut taint) = (item.get("effect"), taint(text_of(&item.get("key")), item));
            let for_kubelet = match effect.as_str() {
                Some("NO_SCHEDULE") => Some("NoSchedule"),
                Some("NO_EXECUTE") => Some("NoExecute"),
                Some("PREFER_NO_SCHEDULE") => Some("PreferNoSchedule"),
                Some(_) => {
                    self.reject(
                        &effect,
                        &effect,
                        format!("`{}` is no taint effect of a managed group", taint.effect.quote()),
                        "write NO_SCHEDULE, NO_EXECUTE or PREFER_NO_SCHEDULE",
                    );
                    None
                }
                None => None,
            };
            taint.effect =
                for_kubelet.map_or(taint.effect.clone(), |name| taint.effect.rewritten(name));
            taints.push(taint);
        }
        (taints, more)
    }
}

impl Recipe<'_> {
    fn option(&self, name: &str) -> Option<Text> {
        self.args.get(name).text().filter(|text| !text.is_empty())
    }

    fn script(&self) -> Option<Text> {
        self.option("nodeUserData").filter(|_| self.flavour != Flavour::Managed)
    }

    fn kubelet_flags(&self) -> Vec<Text> {
        let mut flags =
            self.option("kubeletExtraArgs").map_or_else(Vec::new, |given| given.split(" "));
        let labels =
            self.labels.entries().iter().map(|(key, value)| text![key, "=", &text_of(value)]);
        let labels: Vec<Text> =
            labels.chain(self.labels.gap().map(|hole| Text::hole(hole.clone()))).collect();
        let taint = |Taint { key, value, effect }: &Taint| {
            text![key, if value.is_empty() { "" } else { "=" }, value, ":", effect]
        };
        let taints: Vec<Text> =
            self.taints.0.iter().map(taint).chain(self.taints.1.clone()).collect();
        for (flag, list) in [("--node-labels=", labels), ("--register-with-taints=", taints)] {
            if !list.is_empty() {
                flags.push(text![flag, &joined(list, ",")]);
            }
        }
        flags
    }

    fn stack_name(&self) -> Text {
        Text::hole(Hole::input("stack name", "it is made at random"))
    }

    fn signal(&self) -> Option<Text> {
        let region = Text::hole(Hole::input("region", "it is the provider's"));
        let call = text![
            "/opt/aws/bin/cfn-signal --exit-code $? --stack ",
            &self.stack_name(),
            " --resource NodeGroup --region ",
            &region,
            "\n"
        ];
        (self.flavour == Flavour::CloudFormation).then_some(call)
    }

    fn for_bootstrap_sh(&self) -> Text {
        let extra = self.option("bootstrapExtraArgs").map(|extra| text![" ", &extra]);
        let flags = match &self.kubelet_flags()[..] {
            [] => Text::default(),
            [only] => text![" --kubelet-extra-args ", only],
            several => text![" --kubelet-extra-args '", &joined(several.to_vec(), " "), "'"],
        };
        let [endpoint, certificate, name] =
            [&self.cluster.endpoint, &self.cluster.certificate, &self.cluster.name].map(text_of);
        let start = text![
            "#!/bin/bash\n\n/etc/eks/bootstrap.sh --apiserver-endpoint \"",
            &endpoint,
            "\" --b64-cluster-ca \"",
            &certificate,
            "\" \"",
            &name,
            "\"",
            &extra.unwrap_or_default(),
            &flags
        ];
        if self.flavour == Flavour::Managed {
            return text![&multipart("==MYBOUNDARY==", vec![(Text::new(SCRIPT), start)]).trim()];
        }
        let marker = format!("{}-user-data", self.name);
        let wrapped = self.script().map(|script| {
            text![
                "cat >/opt/user-data <<",
                &*marker,
                "\n",
                &script,
                "\n",
                &*marker,
                "\nchmod +x /opt/user-data\n/opt/user-data\n"
            ]
        });
        text![&start, "\n", &wrapped.unwrap_or_default(), "\n", &self.signal().unwrap_or_default()]
    }

    fn for_nodeadm(&self) -> Text {
        let config = |section: &str, settings: Vec<(&str, Value)>| {
            let spec = Value::map(vec![(section, Value::map(settings))]);
            let document = Value::map(vec![
                ("apiVersion", API_VERSION.into()),
                ("kind", "NodeConfig".into()),
                ("spec", spec),
            ]);
            (Text::new(MEDIA_TYPE), text!["---\n", &emit::yaml(&document)])
        };
        let GivenCluster { name, endpoint, certificate, service_cidr, .. } = self.cluster;
        let details = [
            ("name", name),
            ("apiServerEndpoint", endpoint),
            ("certificateAuthority", certificate),
            ("cidr", service_cidr),
        ];
        let mut parts = vec![config(
            "cluster",
            details.map(|(key, value)| (key, text_of(value).into())).into(),
        )];
        let flags: Vec<Value> = self.kubelet_flags().into_iter().map(Value::from).collect();
        parts.extend(
            (!flags.is_empty()).then(|| config("kubelet", vec![("flags", Value::list(flags))])),
        );
        let extra = self.args.get("nodeadmExtraOptions").items();
        parts.extend(
            extra
                .iter()
                .map(|part| (text_of(&part.get("contentType")), text_of(&part.get("content")))),
        );
        let scripts = self
            .script()
            .into_iter()
            .chain(self.signal().map(|call| text!["#!/bin/bash\n\n", &call]));
        parts.extend(scripts.map(|script| (Text::new(SCRIPT), script)));
        multipart("BOUNDARY", parts)
    }

    fn for_bottlerocket(&self) -> Text {
        let given = self.args.get("bottlerocketSettings");
        let (settings, own) = (given.get("settings"), given.get("settings.kubernetes"));
        if let Some(hole) = [&given, &settings, &own].into_iter().find_map(Value::gap) {
            return Text::hole(Hole { swallows_text: true, ..Hole::clone(hole) });
        }
        let taints =
            self.taints.0.iter().map(|Taint { key, value, effect }| {
                (key.clone(), text![value, ":", effect].into())
            });
        let defaults = vec![
            ("cluster-name", text_of(&self.cluster.name).into()),
            ("api-server", text_of(&self.cluster.endpoint).into()),
            ("cluster-certificate", text_of(&self.cluster.certificate).into()),
            ("cluster-dns-ip", self.dns_address().into()),
            ("node-labels", Kind::Map(self.labels.entries().into(), None).into()),
            ("node-taints", Kind::Map(taints.collect(), None).into()),
        ];
        let beneath = |table: &Value, defaults: Vec<(&'static str, Value)>| {
            table.with(
                defaults.into_iter().filter(|(key, _)| table.entry(key).is_absent()).collect(),
            )
        };
        let mut tables = vec![("kubernetes", beneath(&own, defaults))];
        if self.flavour == Flavour::CloudFormation {
            let signal = vec![
                ("should-signal", Kind::Bool(true).into()),
                ("stack-name", self.stack_name().into()),
                ("logical-resource-id", "NodeGroup".into()),
            ];
            tables.push(("cloudformation", beneath(&settings.get("cloudformation"), signal)));
        }
        emit::toml(&given.with(vec![("settings", settings.with(tables))]))
    }

    fn dns_address(&self) -> Text {
        let range = self
            .cluster
            .service_cidr
            .as_str()
            .and_then(|cidr| cidr.split('/').next()?.parse::<Ipv4Addr>().ok());
        match range {
            Some(start) => text_of(&self.cluster.service_cidr)
                .rewritten(&Ipv4Addr::from(u32::from(start).wrapping_add(10)).to_string()),
            None => Text::hole(Hole::input(
                "cluster DNS address",
                "the service range is known only once the cluster exists",
            )),
        }
    }
}

fn multipart(boundary: &str, parts: Vec<(Text, Text)>) -> Text {
    let parts = parts.iter().map(|(content_type, content)| {
        text!["--", boundary, "\nContent-Type: ", content_type, "\n\n", content, "\n"]
    });
    text![
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"",
        boundary,
        "\"\n\n",
        &parts.collect::<Text>(),
        "--",
        boundary,
        "--\n"
    ]
}
