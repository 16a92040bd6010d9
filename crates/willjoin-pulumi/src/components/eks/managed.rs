//! `eks.ManagedNodeGroup`.

use willjoin_model::{BugEffect, Encoding, Os, Version};

use super::image::{AMI_TYPES, instance_types, is_graviton};
use super::user_data::Flavour;
use super::{Component, GivenCluster, V3, unknown};
use crate::kinds;
use willjoin_model::resource::Value;

const MAKES_TEMPLATES: Version = Version(2, 5, 0);
const PINS_IMAGES: Version = Version(2, 5, 2);

impl Component<'_> {
    pub(super) fn managed_group(&mut self) {
        let (args, cluster) = (self.args.clone(), self.given_cluster());
        self.reject_managed_options(&cluster);
        let role = args.get("nodeRoleArn").or(args.get("nodeRole"));
        let cluster = GivenCluster { name: args.get("clusterName").or(cluster.name), ..cluster };
        let mut changes = vec![
            ("clusterName", cluster.name.clone()),
            ("nodeRoleArn", role),
            ("subnetIds", args.get("subnetIds").or(cluster.subnets())),
        ];
        let causes: Vec<Value> =
            self.options_for_user_data().iter().map(|key| args.get(key)).collect();
        let is_given =
            |value: &Value| if self.is_from(V3) { value.is_defined() } else { value.is_on() };
        let is_left_out =
            |value: &Value| if self.is_from(V3) { value.is_absent() } else { value.is_off() };
        let has_template = ["enableIMDSv2", "enableEfaSupport"]
            .iter()
            .any(|key| self.is_from(MAKES_TEMPLATES) && is_given(&args.get(key)));
        let has_no_user_data = causes.iter().all(is_left_out);
        let (cause, doubt) =
            (causes.iter().find(|value| is_given(value)), causes.iter().find_map(Value::gap));
        match cause {
            Some(cause) if args.get("launchTemplate").is_absent() => {
                let template = self.template_with_user_data(cause, &cluster);
                changes.push(("launchTemplate", template));
                changes.extend(
                    ["version", "releaseVersion", "amiType", "diskSize"]
                        .map(|key| (key, Value::default())),
                );
            }
            _ if !has_no_user_data && args.get("launchTemplate").is_off() => {
                changes.push((
                    "launchTemplate",
                    unknown(doubt.map_or("an option may be empty", |hole| &hole.reason)),
                ));
            }
            _ if has_no_user_data => changes.extend(self.without_user_data(has_template)),
            _ => {}
        }
        if self.throws() {
            changes.retain(|(key, _)| *key != "launchTemplate");
            changes.push(("launchTemplate", unknown("the component throws")));
        }
        self.child(kinds::NODE_GROUP, "", args.with(changes));
    }

    /// With any of these the component makes a launch template that has user data and pins an image.
    fn options_for_user_data(&self) -> &'static [&'static str] {
        const ALL: [&str; 6] = [
            "kubeletExtraArgs",
            "bootstrapExtraArgs",
            "bottlerocketSettings",
            "nodeadmExtraOptions",
            "userData",
            "amiId",
        ];
        match self.release.version {
            version if version >= Version(3, 7, 0) => &ALL,
            version if version >= V3 => &ALL[..5],
            version if version >= MAKES_TEMPLATES => &ALL[..2],
            _ => &[],
        }
    }

    /// Returns the inputs that the group gets in place of its own.
    fn without_user_data(&mut self, has_template: bool) -> Vec<(&'static str, Value)> {
        let args = self.args.clone();
        let [imds, image, own_template] =
            ["enableIMDSv2", "amiId", "launchTemplate"].map(|key| args.get(key));
        let mut changes = Vec::new();
        if own_template.is_on() {
            self.bug(
                MAKES_TEMPLATES..Version(2, 7, 1),
                BugEffect::Ignored,
                &own_template,
                "does not pass `launchTemplate` on, so the nodes get none of it",
            );
        }
        if image.is_on() {
            self.bug(
                V3..Version(3, 7, 0),
                BugEffect::Ignored,
                &image,
                "ignores `amiId` unless another option makes it write user data",
            );
        }
        if has_template {
            self.bug(
                PINS_IMAGES..Version(2, 7, 7),
                BugEffect::NeverJoins,
                &imds,
                "pins an image for `enableIMDSv2`, and gives it no user data",
            );
            self.report_disk_size();
            changes.push(("diskSize", Value::default()));
        }
        let picks_type =
            args.get("amiType").is_absent() && !args.get("operatingSystem").is_absent();
        if self.is_from(V3) && (has_template || picks_type) {
            let os = self.choose_os(&args);
            if picks_type {
                self.reject_mixed_architectures(&args);
                let is_graviton =
                    instance_types(&args).items().first().and_then(is_graviton) == Some(true);
                let fits = |name: &&str| {
                    let has_driver = name.contains("GPU") || name.contains("NVIDIA");
                    Os::of_ami_type(name) == os
                        && name.contains("ARM") == is_graviton
                        && has_driver == args.get("gpu").is_on()
                };
                let name = AMI_TYPES.iter().map(|(_, name, _)| *name).find(fits);
                let chosen = name.map_or_else(|| unknown("the OS is unknown"), Value::from);
                changes.push(("amiType", chosen.at(args.get("operatingSystem").span)));
            }
        }
        changes
    }

    fn report_disk_size(&mut self) {
        let size = self.args.get("diskSize");
        if size.is_on() {
            self.bug(
                MAKES_TEMPLATES..Version(2, 7, 9),
                BugEffect::Rejected,
                &size,
                "sends `diskSize` beside the launch template that it makes, which EKS refuses",
            );
        }
    }

    fn report_image_bugs(&mut self) {
        let [ami_type, version, release] =
            ["amiType", "version", "releaseVersion"].map(|key| self.args.get(key));
        let types = instance_types(&self.args);
        if ami_type
            .as_str()
            .is_some_and(|name| !name.is_empty() && !name.starts_with("amazon-linux"))
        {
            let what = "pastes `amiType` into an SSM path when it writes user data, so the lookup \
                        of the image fails; nor can it write for nodeadm on AL2023";
            self.bug(PINS_IMAGES..V3, BugEffect::Rejected, &ami_type, what);
        } else if ami_type.is_off()
            && types.items().iter().any(|name| is_graviton(name) == Some(true))
        {
            let what = "pins the x86_64 image whatever `instanceTypes` says, and Graviton \
                        instances need the arm64 one";
            self.bug(PINS_IMAGES..Version(2, 7, 10), BugEffect::Rejected, &types, what);
        }
        for (value, fixed) in [(version, Version(2, 7, 7)), (release, V3)]
            .into_iter()
            .filter(|(value, _)| value.is_on())
        {
            self.bug(
                PINS_IMAGES..fixed,
                BugEffect::Rejected,
                &value,
                "sends this beside the image that it pins, which EKS refuses",
            );
        }
    }

    /// Returns the group's reference to it.
    fn template_with_user_data(&mut self, cause: &Value, cluster: &GivenCluster) -> Value {
        let args = self.args.clone();
        self.report_disk_size();
        self.report_image_bugs();
        self.bug(
            MAKES_TEMPLATES..PINS_IMAGES,
            BugEffect::NeverJoins,
            cause,
            "pins no image for its own call of bootstrap.sh, so EKS merges in a second one",
        );
        let os = self.choose_os(&args);
        let image = self.choose_image(&args, os, cluster);
        let replacement = args.get("userData");
        let user_data = match replacement
            .text()
            .filter(|_| self.is_from(V3) && !replacement.is_off())
        {
            Some(text) => Value::from(text.encode(Encoding::Base64)).at(replacement.span.clone()),
            None => self.compose(&args, os, Flavour::Managed, cluster),
        };
        // It is `userData` that makes the component pin an image which the user did not ask for.
        let image = if args.get("amiId").is_absent() && replacement.is_on() {
            image.at(replacement.span)
        } else {
            image
        };
        let template = self.child(
            kinds::LAUNCH_TEMPLATE,
            "-launchTemplate",
            Value::map(vec![("imageId", image), ("userData", user_data)]),
        );
        self.stack.output(template, "id")
    }
}
