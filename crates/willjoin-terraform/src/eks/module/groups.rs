//! Node groups of v18 to v21: which are made, with which image and which launch template.

use willjoin_model::{GroupKind, Image, Label, NodeGroup, Os};

use super::ModelledGroup;
use super::cluster::Cluster;
use super::settings::{Settings, assume_created};
use super::user_data::{self, Family};
use crate::eks::resources::kubernetes_version;
use crate::eks::{Draft, Survey, api};
use willjoin_hcl::error::Result;
use willjoin_hcl::value::Value;

/// Which launch template the group gets.
pub enum Template {
    /// The module's own, which carries the user data.
    Modules,
    /// One that the user names.
    Users(Value),
    /// None. The key is the setting that decides so.
    Without(&'static str),
}

impl Settings {
    pub fn template(&self) -> Result<Template> {
        let is_managed = self.kind == GroupKind::Managed;
        if !self.flag("use_custom_launch_template", true)? {
            return Ok(Template::Without("use_custom_launch_template"));
        }
        let reference_key =
            if self.call.since(19, 0, 0) { "launch_template_id" } else { "launch_template_name" };
        let reference = self.get(reference_key)?.filter(|reference| reference.as_str() != Some(""));
        // The root module always passes a name, so only a direct call lacks one.
        let is_unattached = is_managed
            && !self.call.since(18, 2, 5)
            && self.collection.is_none()
            && reference.is_none();
        Ok(match (self.flag("create_launch_template", true)?, reference) {
            (true, _) if is_unattached => Template::Without("launch_template_name"),
            (true, _) => Template::Modules,
            (false, Some(reference)) => Template::Users(reference),
            (false, None) => Template::Without("create_launch_template"),
        })
    }

    pub fn new_group(&self, cluster: &Cluster, assumes: Vec<String>) -> Result<NodeGroup> {
        let own_version = self.get(self.call.input("cluster_version", "kubernetes_version"))?;
        Ok(NodeGroup {
            kubernetes_version: kubernetes_version(
                own_version.as_ref().or(cluster.version.as_ref()),
            ),
            assumes,
            ..NodeGroup::new(self.address.clone(), self.name(), self.kind, self.declared.clone())
        })
    }
}

impl Survey<'_, '_> {
    pub(super) fn group(
        &mut self,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Result<Option<ModelledGroup>> {
        let mut assumes = settings.assumes.clone();
        for switch in ["create", "create_autoscaling_group"] {
            let Some(more) =
                assume_created(assumes, &settings.address, settings.get(switch)?.as_ref())?
            else {
                return Ok(None);
            };
            assumes = more;
        }
        let mut draft = Draft::new(settings.new_group(cluster, assumes)?);
        let call = &settings.call;
        draft.assumes_no_addition = call.assumes_no_addition();
        let wrapper_site = settings
            .site("enable_bootstrap_user_data")
            .or_else(|| settings.site("pre_bootstrap_user_data"));
        draft.group.wrapper = Some(Label::new(
            wrapper_site.unwrap_or_else(|| settings.declared.clone()),
            call.to_string(),
        ));
        draft.group.service_cidr_input = cluster.ipv4_cidr.as_ref().and_then(|range| range.span());
        draft.group.bootstrap_switch = settings
            .site("enable_bootstrap_user_data")
            .filter(|_| user_data::bootstraps(settings).unwrap_or(false));
        let sites = [
            "user_data_template_path",
            "pre_bootstrap_user_data",
            "cloudinit_pre_nodeadm",
            "bootstrap_extra_args",
        ];
        draft.group.user_data_site = sites.into_iter().find_map(|key| settings.site(key));
        if !settings.is_set("user_data_template_path").unwrap_or(true) {
            draft.group.after_bootstrap_input = Some("post_bootstrap_user_data");
            draft.group.bootstrap_advice = Some(
                "set `enable_bootstrap_user_data = true`, so that the module writes the bootstrap"
                    .to_owned(),
            );
        }
        draft.template_advice = Some(format!(
            "{call} gives a template a fixed vars map, and has had no \
             `userdata_template_extra_args` since v18: write the value into the template, or pass \
             it through `bootstrap_extra_args`"
        ));

        let mut own_template = None;
        match settings.template() {
            Ok(Template::Modules) => {
                self.choose_image(&mut draft.group, settings)?;
                draft.user_data =
                    user_data::render(&mut self.evaluator, settings, cluster).map(Some);
            }
            Ok(Template::Users(reference)) => {
                own_template = Some(reference);
                (
                    draft.group.after_bootstrap_input,
                    draft.group.bootstrap_advice,
                    draft.template_advice,
                ) = (None, None, None);
            }
            Ok(Template::Without(_)) if settings.kind == GroupKind::Managed => {
                draft.group.image = Image::Eks
            }
            Ok(Template::Without(_)) => own_template = Some(Value::null()),
            Err(error) => draft.user_data = Err(error),
        }
        // The module renders user data even where it then has no use for it.
        if draft.user_data.as_ref().is_ok_and(Option::is_none)
            && let Err(error) = user_data::render(&mut self.evaluator, settings, cluster)
            && !error.is_undecided()
        {
            (draft.user_data, own_template) = (Err(error), None);
        }

        self.add_module_fields(&mut draft.group, settings);
        self.note_traps(settings, &draft.group);

        let default = (call.since(21, 0, 0) && matches!(draft.group.image, Image::Eks))
            .then(|| user_data::DEFAULT_AMI_TYPE.into());
        let ami_type = settings.get("ami_type")?.or(default).filter(|_| settings.sends_ami_type());
        Ok(Some(ModelledGroup { draft, own_template, ami_type }))
    }

    /// The fields that the module passes on to EKS as they are.
    pub(super) fn add_module_fields(&mut self, group: &mut NodeGroup, settings: &Settings) {
        let get = |key: &str| {
            settings.get(key).ok().flatten().filter(|_| settings.kind == GroupKind::Managed)
        };
        group.labels = api::labels(get("labels").or_else(|| get("k8s_labels")).as_ref());
        group.taints = self
            .taints(&get("taints").iter().flat_map(Value::children).cloned().collect::<Vec<_>>());
        if settings.call.since(18, 0, 0) && matches!(settings.template(), Ok(Template::Modules)) {
            let fields = [("remote_access", get("remote_access")), ("template", Some(true.into()))];
            let found: Vec<_> = fields
                .iter()
                .filter_map(|(name, value)| api::setting(name, value.as_ref()?, group))
                .collect();
            group.settings.extend(found);
        }
    }

    fn choose_image(&mut self, group: &mut NodeGroup, settings: &Settings) -> Result<()> {
        self.set_image(group, settings.get("ami_id")?.as_ref());
        let family = user_data::family(settings).ok().flatten();
        let stated = ["ami_type", "platform"].into_iter().find(|key| settings.site(key).is_some());
        match (&group.image, settings.kind, stated) {
            (Image::Eks, GroupKind::SelfManaged, _) => {
                group.image = Image::Own { site: None, stock: true };
                group.os_site = settings.site("ami_type");
                // Until it had `ami_type`, the module looked up AL2 whatever `platform` said.
                group.os = if settings.call.since(20, 9, 0) {
                    family.map_or(Os::Unknown, Family::os)
                } else {
                    Os::Al2
                };
            }
            (Image::Own { .. }, _, Some(key)) if group.os == Os::Unknown => {
                group.os_site = settings.site(key);
                let said = settings.choice(key).ok().flatten().unwrap_or_default();
                group.os =
                    Family::of_platform(&said).map_or_else(|| Os::of_ami_type(&said), Family::os);
                group.os_assumes = (group.os != Os::Unknown)
                    .then(|| format!("the image is {}, as `{key}` says", group.os));
            }
            _ => {}
        }
        Ok(())
    }
}
