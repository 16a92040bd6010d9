//! Node groups of v12 to v17: `worker_groups`, `worker_groups_launch_template` and `node_groups`.

use willjoin_model::cloudinit_provider::{MimePart, multipart};
use willjoin_model::{
    Encoding, GroupKind, Image, ImageFacts, Label, Os, Text, WINDOWS_BOOTSTRAP, text,
};

use super::cluster::Cluster;
use super::groups::{Launch, LookedUp, ModelledGroup, given_image};
use super::settings::{Settings, undecided};

use crate::survey::Survey;
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::Scope;
use willjoin_hcl::value::{Entries, Value};

fn text_of(settings: &Settings, key: &str) -> Result<Text> {
    settings.slot(key)?.to_text().map_err(|_| {
        settings.rejects(
            key,
            format!("{} needs a string for `{key}`", settings.call),
            "give a string, empty if need be",
        )
    })
}

/// Whether `userdata_template_file` is the template's text, and not its path.
pub fn takes_template_contents(settings: &Settings) -> bool {
    settings.call.since(12, 1, 0) && !settings.call.since(16, 0, 0)
}

impl Survey<'_, '_> {
    pub(super) fn legacy_group(
        &mut self,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Result<ModelledGroup> {
        let mut group = settings.new_group(cluster, settings.assumes.clone())?;
        let site = ["userdata_template_file", "pre_userdata"]
            .into_iter()
            .find_map(|key| settings.own(key)?.span());
        let wrapper_site =
            settings.site("pre_userdata").unwrap_or_else(|| settings.declared.clone());
        group.node.wrapper = Some(Label::new(wrapper_site, settings.call.to_string()));
        group.node.user_data_site = site;
        let encoded = |text: Result<Text>| Ok(text?.encode(Encoding::Base64).into());
        if settings.kind == GroupKind::SelfManaged {
            group.node.after_bootstrap_input = Some("additional_userdata");
            group.template_advice = Some(
                "add it to `userdata_template_extra_args`, which extends the vars map".to_owned(),
            );
            let mut image = None;
            let script = self.worker(settings, cluster, &mut image, &mut group.looked_up);
            group.launch_with(image, encoded(script));
            return Ok(group);
        }
        match (settings.flag("create_launch_template", false), settings.get("launch_template_id")?)
        {
            (Err(error), _) => (group.launch, group.failure) = (Launch::Undecided, Some(error)),
            (_, Some(reference)) => {
                (group.launch, group.node.user_data_site) = (Launch::Users(reference), None)
            }
            (Ok(true), None) => {
                let image = given_image(settings.get("ami_id")?);
                group.launch_with(image, encoded(managed_document(settings, cluster)));
            }
            (Ok(false), None) => {}
        }
        group.send_ami_type(settings.get("ami_type")?);
        Ok(group)
    }

    /// Its script. `image` or `looked_up` is set as soon as the platform is known.
    fn worker(
        &mut self,
        settings: &Settings,
        cluster: &Cluster,
        image: &mut Option<Value>,
        looked_up: &mut Option<LookedUp>,
    ) -> Result<Text> {
        let default_platform = self.evaluator.argument(settings.module, "default_platform")?;
        let platform =
            settings.get("platform")?.or(default_platform).unwrap_or_else(|| "linux".into());
        let is_windows = platform.equals(&"windows".into()).ok_or_else(|| undecided(&platform))?;
        let shared = settings.get(if is_windows { "ami_id_windows" } else { "ami_id" })?;
        *image = given_image(settings.own("ami_id").or(shared));
        if image.is_none() {
            *looked_up = Some(self.worker_image(settings, is_windows)?);
        }
        let Some(template) = settings.own("userdata_template_file") else {
            return worker_script(
                settings,
                &self.worker_variables(settings, cluster, platform)?,
                is_windows,
            );
        };
        let variables = Value::object(self.worker_variables(settings, cluster, platform)?);
        if takes_template_contents(settings) {
            return self.evaluator.provider_template(&template, &variables)?.to_text();
        }
        let caller =
            self.evaluator.module(settings.module).parent.map(Scope::of).unwrap_or_default();
        self.evaluator.template_file(&template, &variables, &caller)?.to_text()
    }

    fn worker_image(&mut self, settings: &Settings, is_windows: bool) -> Result<LookedUp> {
        let (input, default_os) = if is_windows {
            ("worker_ami_name_filter_windows", Os::Windows)
        } else {
            ("worker_ami_name_filter", Os::Al2)
        };
        let filter = given_image(self.evaluator.argument(settings.module, input)?);
        let facts = filter
            .as_ref()
            .map(|filter| ImageFacts::of_name(filter.as_text().map_or("", Text::shape)));
        let site = filter.and_then(|filter| filter.span());
        Ok(LookedUp {
            image: Image::Own { site, stock: facts.is_none_or(|facts| facts.stock) },
            os: facts.map_or(default_os, |facts| facts.os),
            os_site: None,
        })
    }

    fn worker_variables(
        &self,
        settings: &Settings,
        cluster: &Cluster,
        platform: Value,
    ) -> Result<Entries> {
        let mut variables = Entries::new();
        let of_cluster = [
            ("cluster_name", &cluster.name),
            ("endpoint", &cluster.endpoint),
            ("cluster_auth_base64", &cluster.certificate),
        ];
        variables.extend(
            of_cluster
                .into_iter()
                .chain([("platform", &platform)])
                .map(|(name, value)| (name.to_owned(), value.clone())),
        );
        for key in
            ["pre_userdata", "additional_userdata", "bootstrap_extra_args", "kubelet_extra_args"]
        {
            variables.insert(key.to_owned(), settings.slot(key)?);
        }
        if let Some(extra) = settings.get("userdata_template_extra_args")? {
            variables.extend(extra.entries().ok_or_else(|| undecided(&extra))?.clone());
        }
        Ok(variables)
    }
}

fn worker_script(settings: &Settings, variables: &Entries, is_windows: bool) -> Result<Text> {
    let get = |name: &str| {
        variables
            .get(name)
            .and_then(|value| value.to_text().ok())
            .map_or_else(|| text_of(settings, name), Ok)
    };
    let (name, pre, post, kubelet) = (
        get("cluster_name")?,
        get("pre_userdata")?,
        get("additional_userdata")?,
        get("kubelet_extra_args")?,
    );
    if is_windows {
        let quote = if settings.call.since(17, 8, 0) { "\"" } else { "'" };
        return Ok(text![
            "<powershell>\n",
            pre,
            "\n\n",
            WINDOWS_BOOTSTRAP,
            " -EKSClusterName ",
            name,
            " -KubeletExtraArgs ",
            quote,
            kubelet,
            quote,
            "\n\n",
            post,
            "\n</powershell>\n",
        ]);
    }
    Ok(text![
        if settings.call.since(14, 0, 0) { "#!/bin/bash -e\n\n" } else { "#!/bin/bash -xe\n\n" },
        pre,
        "\n\n/etc/eks/bootstrap.sh --b64-cluster-ca '",
        get("cluster_auth_base64")?,
        "' --apiserver-endpoint '",
        get("endpoint")?,
        "' ",
        get("bootstrap_extra_args")?,
        " --kubelet-extra-args \"",
        kubelet,
        "\" '",
        name,
        "'\n\n",
        post,
        "\n",
    ])
}

/// One piece of text for each entry of a map.
fn each_entry(settings: &Settings, key: &str, write: impl Fn(Text, Text) -> Text) -> Result<Text> {
    let Some(map) = settings.get(key)? else { return Ok(Text::default()) };
    let entries = map.entries().ok_or_else(|| undecided(&map))?;
    entries.iter().map(|(name, value)| Ok(write(value.key_text(name), value.to_text()?))).collect()
}

fn managed_document(settings: &Settings, cluster: &Cluster) -> Result<Text> {
    let call = &settings.call;
    let (pre, kubelet, name) = (
        text_of(settings, "pre_userdata")?,
        text_of(settings, "kubelet_extra_args")?,
        cluster.name.to_text()?,
    );
    let patch = text![
        "sed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=\" ",
        &kubelet,
        "\"' /etc/eks/bootstrap.sh\n"
    ];
    let script = if !call.since(17, 17, 0) {
        text![pre, "\n\n", patch]
    } else if !call.since(17, 21, 0) {
        let bootstrap =
            settings.get("ami_id")?.map(|_| text!["\n    /etc/eks/bootstrap.sh ", name, "\n"]);
        text![pre, "\n\n", patch, bootstrap.unwrap_or_default(), "\n"]
    } else if settings.is_set("ami_id")? {
        own_image_script(settings, cluster, pre, kubelet)?
    } else if !call.since(17, 23, 0) {
        text![patch, "\n", pre, "\n"]
    } else {
        text![
            "printf '#!/bin/bash\n",
            each_entry(settings, "bootstrap_env", |name, value| text![
                "export ", name, "=\"", value, "\"\n"
            ])?,
            "export ADDITIONAL_KUBELET_EXTRA_ARGS=\"",
            kubelet,
            "\"\n' > /etc/profile.d/eks-bootstrap-env.sh\n\n",
            "sed -i '/^set -o errexit/a\\\\nsource /etc/profile.d/eks-bootstrap-env.sh' \
             /etc/eks/bootstrap.sh\n\n",
            "sed -i 's/^KUBELET_EXTRA_ARGS=\"${KUBELET_EXTRA_ARGS:-}/",
            "KUBELET_EXTRA_ARGS=\"${KUBELET_EXTRA_ARGS:-} ${ADDITIONAL_KUBELET_EXTRA_ARGS}/' \
             /etc/eks/bootstrap.sh\n\n",
            pre,
            "\n",
        ]
    };
    let content_type = Some(Text::new("text/x-shellscript"));
    Ok(multipart(
        &Text::new("//"),
        &[MimePart {
            content: text!["#!/bin/bash -e\n\n", script],
            content_type,
            ..MimePart::default()
        }],
    ))
}

fn own_image_script(
    settings: &Settings,
    cluster: &Cluster,
    pre: Text,
    kubelet: Text,
) -> Result<Text> {
    let capacity =
        settings.get("capacity_type")?.unwrap_or_else(|| "ON_DEMAND".into()).to_text()?;
    let bootstrap = match settings.flag("ami_is_eks_optimized", true)? {
        true => text![
            "\n/etc/eks/bootstrap.sh ",
            cluster.name.to_text()?,
            " --apiserver-endpoint \"${API_SERVER_URL}\"",
            " --b64-cluster-ca \"${B64_CLUSTER_CA}\" --kubelet-extra-args \
             \"${KUBELET_EXTRA_ARGS}\"\n",
        ],
        false => Text::default(),
    };
    Ok(text![
        "API_SERVER_URL=",
        cluster.endpoint.to_text()?,
        "\nB64_CLUSTER_CA=",
        cluster.certificate.to_text()?,
        "\n",
        each_entry(settings, "bootstrap_env", |name, value| text![name, "=\"", value, "\"\n"])?,
        "KUBELET_EXTRA_ARGS='--node-labels=eks.amazonaws.com/nodegroup-image=",
        text_of(settings, "ami_id")?,
        ",eks.amazonaws.com/capacityType=",
        capacity,
        each_entry(settings, "k8s_labels", |name, value| text![",", name, "=", value])?,
        " ",
        kubelet,
        "'\n\n",
        pre,
        "\n",
        bootstrap,
    ])
}
