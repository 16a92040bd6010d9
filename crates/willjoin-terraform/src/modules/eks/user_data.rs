//! The user data of v18 to v21: the same commands and settings as the module writes.

use willjoin_model::cloudinit_provider::{MimePart, multipart};
use willjoin_model::{Encoding, GroupKind, Os, Text, Version, WINDOWS_BOOTSTRAP, text};

use super::cluster::Cluster;
use super::settings::{Settings, undecided};
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::{Evaluator, Scope};
use willjoin_hcl::value::{Entries, Value};

/// From v21.
pub const DEFAULT_AMI_TYPE: &str = "AL2023_x86_64_STANDARD";

/// The kind of user data that the module writes, which need not match the image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Al2,
    Al2023,
    Bottlerocket,
    Windows,
    /// Nothing but the user's template.
    Custom,
}

impl Family {
    pub fn of_platform(platform: &str) -> Option<Self> {
        match platform {
            "linux" => Some(Self::Al2),
            "al2023" => Some(Self::Al2023),
            "bottlerocket" => Some(Self::Bottlerocket),
            "windows" => Some(Self::Windows),
            _ => None,
        }
    }

    fn of_ami_type(ami_type: &str) -> Self {
        let known = [Self::Al2, Self::Al2023, Self::Bottlerocket, Self::Windows];
        known
            .into_iter()
            .find(|family| family.os() == Os::of_ami_type(ami_type))
            .unwrap_or(Self::Custom)
    }

    pub fn os(self) -> Os {
        match self {
            Self::Al2 => Os::Al2,
            Self::Al2023 => Os::Al2023,
            Self::Bottlerocket => Os::Bottlerocket,
            Self::Windows => Os::Windows,
            Self::Custom => Os::Unknown,
        }
    }
}

/// The family of an `ami_type` that an unknown condition picks, if that makes no difference.
fn family_of_every_choice(settings: &Settings) -> Option<Family> {
    let ami_type = settings.get("ami_type").ok()??.to_text().ok()?;
    let holes = ami_type.holes();
    let ([hole], 1) = (&holes[..], ami_type.pieces().count()) else { return None };
    let family = Family::of_ami_type(hole.choices.first()?);
    let is_alike = |name: &String| {
        settings.call.reads("ami_types", name) && Family::of_ami_type(name) == family
    };
    hole.choices.iter().all(is_alike).then_some(family)
}

/// `None` where an early release takes a `platform` that it does not know, and writes nothing.
pub fn family(settings: &Settings) -> Result<Option<Family>> {
    let (call, is_managed) = (&settings.call, settings.kind == GroupKind::Managed);
    let by_type_alone = call.since(21, 0, 0) || (!is_managed && call.since(20, 14, 0));
    if by_type_alone && settings.get("platform")?.is_some_and(|platform| !platform.is_unknown()) {
        return Err(settings.rejects(
            "platform",
            format!("{call} refuses `platform` on a self-managed group"),
            "remove it, and set `ami_type`",
        ));
    }
    if call.since(20, 9, 0) {
        let default = if call.since(21, 0, 0) {
            Some(DEFAULT_AMI_TYPE)
        } else {
            (!is_managed).then_some("AL2_x86_64")
        };
        if let Some(family) = family_of_every_choice(settings) {
            return Ok(Some(family));
        }
        let ami_type =
            settings.choice("ami_type")?.or(default.map(str::to_owned)).unwrap_or_default();
        if call.reads("ami_types", &ami_type) {
            return Ok(Some(Family::of_ami_type(&ami_type)));
        }
        if !is_managed || by_type_alone {
            let reason =
                format!("{call} does not know this `ami_type`, and fails with \"Invalid index\"");
            return Err(settings.rejects(
                "ami_type",
                reason,
                "name the EKS type that the image is built on, or raise the module's version",
            ));
        }
    }
    let platform = settings.choice("platform")?.unwrap_or_else(|| "linux".to_owned());
    match Family::of_platform(&platform)
        .filter(|family| *family != Family::Al2023 || call.since(20, 5, 0))
    {
        None if call.since(20, 5, 0) => {
            let reason =
                format!("{call} does not know this `platform`, and fails with \"Invalid index\"");
            Err(settings.rejects("platform", reason, "use linux, al2023, bottlerocket or windows"))
        }
        family => Ok(family),
    }
}

pub fn bootstraps(settings: &Settings) -> Result<bool> {
    Ok(settings.kind == GroupKind::SelfManaged
        || settings.flag("enable_bootstrap_user_data", false)?)
}

/// The user data as the launch template gets it.
pub fn render(
    evaluator: &mut Evaluator<'_, '_>,
    settings: &Settings,
    cluster: &Cluster,
) -> Result<Value> {
    let call = &settings.call;
    let Some(family) = family(settings)? else { return Ok("".into()) };
    if call.since(20, 8, 3) && cluster.service_cidr.as_str().is_some_and(|cidr| cidr.len() <= 6) {
        let reason = format!(
            "{call} needs `cluster_service_cidr` when its node-group submodule is called directly"
        );
        let cure = "pass the cluster's service range, such as `cluster_service_cidr = \
                    module.eks.cluster_service_cidr`";
        return Err(settings.rejects("cluster_service_cidr", reason, cure));
    }
    let script = Script { settings, cluster, family, enable: bootstraps(settings)? };
    let has_template = settings.is_set("user_data_template_path")?;
    let is_rendered = match family {
        Family::Al2
            if !script.enable && !has_template && settings.is_set("pre_bootstrap_user_data")? =>
        {
            let content_type = Some(Text::new("text/x-shellscript"));
            let part = MimePart {
                content: script.slot("pre_bootstrap_user_data")?,
                content_type,
                ..MimePart::default()
            };
            return Ok(multipart(&Text::new("//"), &[part]).encode(Encoding::Base64).into());
        }
        _ if script.enable || call.since(21, 0, 0) => true,
        Family::Al2 => has_template || call.since(20, 5, 0),
        Family::Bottlerocket => has_template || settings.is_set("bootstrap_extra_args")?,
        Family::Windows => {
            call.since(20, 0, 0) && (has_template || settings.is_set("pre_bootstrap_user_data")?)
        }
        Family::Al2023 | Family::Custom => true,
    };
    // From v20.5.0 the template is rendered whether or not it is used, and so can fail the plan.
    let body =
        if is_rendered || call.since(20, 5, 0) { script.body(evaluator)? } else { Text::default() };
    let document = match family {
        Family::Al2023 => script.nodeadm_document(evaluator, body)?,
        _ if is_rendered => body,
        _ => Text::default(),
    };
    Ok(document.encode(Encoding::Base64).into())
}

struct Script<'a> {
    settings: &'a Settings,
    cluster: &'a Cluster,
    family: Family,
    enable: bool,
}

impl Script<'_> {
    fn slot(&self, key: &str) -> Result<Text> {
        let value = self.settings.slot(key)?;
        if value.is_null() {
            let reason = format!("{} cannot put a null `{key}` into user data", self.settings.call);
            return Err(self.settings.rejects(
                key,
                reason,
                "give an empty string in place of null",
            ));
        }
        value.placed_text()
    }

    /// Until v20.8.3 only managed groups get the range that the user gave.
    fn ipv4_cidr(&self) -> Result<Text> {
        match self.cluster.ipv4_cidr.as_ref().filter(|_| self.settings.kind == GroupKind::Managed) {
            Some(cidr) if cidr.may_be_null() => Err(undecided(cidr)),
            Some(cidr) => cidr.to_text(),
            None => Ok(Text::default()),
        }
    }

    /// A string that is shaped like a TOML array.
    fn dns_addresses(&self) -> Result<Text> {
        let mut list = text!["[\"", self.cluster.dns_address(), "\""];
        if let Some(more) = self.settings.get("additional_cluster_dns_ips")? {
            for address in more.items().ok_or_else(|| undecided(&more))? {
                list = text![list, ", \"", address.to_text()?, "\""];
            }
        }
        Ok(text![list, "]"])
    }

    fn body(&self, evaluator: &mut Evaluator<'_, '_>) -> Result<Text> {
        let (settings, call) = (self.settings, &self.settings.call);
        if let Some(path) =
            settings.get("user_data_template_path")?.filter(|path| path.as_str() != Some(""))
        {
            let caller =
                evaluator.module(settings.module).parent.map(Scope::of).unwrap_or_default();
            return evaluator.template_file(&path, &self.template_variables()?, &caller)?.to_text();
        }
        let [name, endpoint, certificate] =
            [&self.cluster.name, &self.cluster.endpoint, &self.cluster.certificate]
                .map(Value::to_text);
        let (name, endpoint, certificate, cidr) =
            (name?, endpoint?, certificate?, self.cluster.service_cidr.to_text()?);
        let (pre, post, extra) =
            ("pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args");
        let line = |start: &str, value: Text| {
            if value.is_empty() { value } else { text![start, value, "\n"] }
        };
        Ok(match self.family {
            Family::Al2 => {
                let export = if call.since(20, 8, 3) {
                    Text::default()
                } else {
                    line("export SERVICE_IPV4_CIDR=", self.ipv4_cidr()?)
                };
                if !self.enable {
                    return Ok(text![self.slot(pre)?, export]);
                }
                let family = self.cluster.ip_family.to_text()?;
                let network = match call.since(20, 8, 3) {
                    true => {
                        text![" \\\n  --ip-family ", &family, " --service-", family, "-cidr ", cidr]
                    }
                    false => Text::default(),
                };
                text![
                    "#!/bin/bash\nset -e\n",
                    self.slot(pre)?,
                    export,
                    "B64_CLUSTER_CA=",
                    certificate,
                    "\nAPI_SERVER_URL=",
                    endpoint,
                    "\n/etc/eks/bootstrap.sh ",
                    name,
                    " ",
                    self.slot(extra)?,
                    " --b64-cluster-ca $B64_CLUSTER_CA --apiserver-endpoint $API_SERVER_URL",
                    network,
                    "\n",
                    self.slot(post)?,
                ]
            }
            Family::Al2023 if self.enable => text![
                "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    \
                 name: ",
                name,
                "\n    apiServerEndpoint: ",
                endpoint,
                "\n    certificateAuthority: ",
                certificate,
                "\n",
                if call.since(20, 5, 3) {
                    text!["    cidr: ", cidr, "\n"]
                } else {
                    line("    cidr: ", self.ipv4_cidr()?)
                },
            ],
            Family::Al2023 => Text::default(),
            Family::Bottlerocket if self.enable => {
                let dns = match call.version {
                    version if version >= Version(20, 12, 0) => self.dns_addresses()?,
                    version if version >= Version(20, 8, 3) => {
                        text!["\"", self.cluster.dns_address(), "\""]
                    }
                    _ => Text::default(),
                };
                text![
                    "[settings.kubernetes]\n\"cluster-name\" = \"",
                    name,
                    "\"\n\"api-server\" = \"",
                    endpoint,
                    "\"\n\"cluster-certificate\" = \"",
                    certificate,
                    "\"\n",
                    line("\"cluster-dns-ip\" = ", dns),
                    self.slot(extra)?,
                ]
            }
            Family::Bottlerocket => self.slot(extra)?,
            Family::Windows if self.enable => text![
                "<powershell>\n",
                self.slot(pre)?,
                WINDOWS_BOOTSTRAP,
                " -EKSClusterName ",
                name,
                " -APIServerEndpoint ",
                endpoint,
                " -Base64ClusterCA ",
                certificate,
                " ",
                self.slot(extra)?,
                "\n",
                self.slot(post)?,
                "</powershell>\n",
            ],
            Family::Windows => self.slot(pre)?,
            Family::Custom => {
                let reason = format!(
                    "{call} has no built-in user data for the `CUSTOM` type, and fails in a call \
                     of `coalesce`"
                );
                return Err(settings.rejects(
                    "ami_type",
                    reason,
                    "name the EKS type that the image is built on, or set \
                     `user_data_template_path`",
                ));
            }
        })
    }

    fn template_variables(&self) -> Result<Value> {
        let (cluster, call) = (self.cluster, &self.settings.call);
        let (shared, before) =
            (call.since(20, 5, 0), |major, minor, patch| !call.since(major, minor, patch));
        let has_scripts = shared || self.family != Family::Bottlerocket;
        let has_ipv4_cidr = before(20, 8, 3) && (shared || self.family == Family::Al2);
        let mut variables = Entries::new();
        for (name, is_given, value) in [
            ("cluster_name", true, Ok(cluster.name.clone())),
            ("cluster_endpoint", true, Ok(cluster.endpoint.clone())),
            ("cluster_auth_base64", true, Ok(cluster.certificate.clone())),
            (
                "enable_bootstrap_user_data",
                call.since(20, 0, 0) || self.family != Family::Windows,
                Ok(self.enable.into()),
            ),
            ("bootstrap_extra_args", true, self.settings.slot("bootstrap_extra_args")),
            ("pre_bootstrap_user_data", has_scripts, self.settings.slot("pre_bootstrap_user_data")),
            (
                "post_bootstrap_user_data",
                has_scripts,
                self.settings.slot("post_bootstrap_user_data"),
            ),
            ("cluster_service_ipv4_cidr", has_ipv4_cidr, self.ipv4_cidr().map(Value::from)),
            ("cluster_service_cidr", call.since(20, 5, 3), Ok(cluster.service_cidr.clone())),
            ("cluster_ip_family", call.since(20, 8, 3), Ok(cluster.ip_family.clone())),
            (
                "cluster_dns_ip",
                call.since(20, 8, 3) && before(20, 12, 0),
                Ok(cluster.dns_address().into()),
            ),
            ("cluster_dns_ips", call.since(20, 12, 0), self.dns_addresses().map(Value::from)),
        ] {
            if is_given {
                variables.insert(name.to_owned(), value?);
            }
        }
        Ok(Value::object(variables))
    }

    fn nodeadm_document(&self, evaluator: &mut Evaluator<'_, '_>, body: Text) -> Result<Text> {
        let mut given = |key: &str| match self.settings.get(key)? {
            Some(list) => list
                .items()
                .ok_or_else(|| undecided(&list))?
                .iter()
                .map(|part| evaluator.mime_part(part))
                .collect(),
            None => Ok(Vec::new()),
        };
        let mut parts = given("cloudinit_pre_nodeadm")?;
        if self.enable {
            parts.push(MimePart {
                content: body,
                content_type: Some(Text::new("application/node.eks.aws")),
                ..MimePart::default()
            });
            parts.extend(given("cloudinit_post_nodeadm")?);
        } else if parts.is_empty() {
            return Ok(body);
        }
        // The module keys the parts by their index as a string, so 10 comes before 2.
        let mut numbered: Vec<(String, MimePart)> =
            (0..).map(|index: usize| index.to_string()).zip(parts).collect();
        numbered.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(multipart(
            &Text::new("MIMEBOUNDARY"),
            &numbered.into_iter().map(|(_, part)| part).collect::<Vec<_>>(),
        ))
    }
}
