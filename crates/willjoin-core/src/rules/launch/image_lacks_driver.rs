use willjoin_aws::Machine;
use willjoin_boot::sequence::Phase;
use willjoin_model::hardware::{Accelerator, Family};
use willjoin_model::{Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "image-lacks-driver",
    severity: Severity::Warning,
    summary: "An instance with a GPU or a Neuron device gets an image with no driver for it",
    explanation: r#"The node joins, but offers no accelerator, and the device plugin cannot load its library. AL2023 and
Bottlerocket have an `_NVIDIA` type, AL2023 a `_NEURON` one, and AL2 has `_GPU` for both. Only AWS's own
images are judged, and none is where the files install NVIDIA's GPU operator, which brings a driver."#,
    symptoms: &[
        "could not load NVML library",
        "Insufficient nvidia.com/gpu",
        "libnvidia-ml.so.1: cannot open shared object file",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|aws, group| {
        let user_data = context.node_of(group).and_then(|node| node.boot.document());
        let words =
            user_data.map(|document| document.text.shape().to_lowercase()).unwrap_or_default();
        // A script may install the driver.
        let may_have_driver = aws.has_gpu_operator
            || ["driver", "cuda", "dkms"].iter().any(|word| words.contains(word));
        group.instances.machines.iter().filter(|_| !may_have_driver).find_map(draft)
    })
}

fn draft(machine: &Machine) -> Option<Draft> {
    let accelerator = Family::of(machine.instance_type.shape())?.accelerator()?;
    if !machine.image.lacks_driver_for(accelerator) {
        return None;
    }
    let (device, variant) = match accelerator {
        Accelerator::Nvidia => ("GPU", "AL2023_x86_64_NVIDIA"),
        Accelerator::Neuron => ("Neuron device", "AL2023_x86_64_NEURON"),
    };
    let message = format!(
        "the node offers no {device}: {} has one, and its image has no {accelerator} driver",
        machine.instance_type.quote()
    );
    let draft = Draft::warning(Outcome::Degraded, machine.site.clone()?, message)
        .during(Phase::Ready)
        .related(machine.image.site.clone(), "the image is chosen here")
        .assuming(["no operator installs the driver".to_owned()]);
    Some(draft.help(message![
        "use an image with the driver, such as the ",
        Part::Attribute("ami_type"),
        format!(" `{variant}`; that replaces a group that exists")
    ]))
}
