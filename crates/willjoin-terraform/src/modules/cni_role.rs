//! The modules that make a role for the VPC CNI. Each gives it the permissions of the IP families that it is told to.

use willjoin_hcl::error::Result;
use willjoin_hcl::eval::Evaluator;
use willjoin_hcl::value::{ModuleId, Value};
use willjoin_model::ResourceType;
use willjoin_model::resource::{Model, Place};

use super::ModuleModel;
use super::public::{input, is_on, locate, reference};
use crate::survey::Survey;
use crate::survey::dependencies::START;
use crate::survey::table::Emitted;

/// Each module, its folder, and what it calls the CNI in its inputs.
const MODULES: [(&str, &str, &str); 3] = [
    ("iam", "modules/iam-role-for-service-accounts-eks", "vpc_cni"),
    ("iam", "modules/iam-role-for-service-accounts", "vpc_cni"),
    ("eks-pod-identity", "", "aws_vpc_cni"),
];
/// The inputs that give the role other policies, which could hold anything.
const OTHER_POLICIES: [&str; 6] = [
    "role_policy_arns",
    "policies",
    "additional_policy_arns",
    "attach_custom_policy",
    "permissions",
    "source_policy_documents",
];
/// The policies that the module's own stands in for.
const BY_FAMILY: [(&str, &str); 2] =
    [("ipv4", "AmazonEKS_CNI_Policy"), ("ipv6", "AmazonEKS_CNI_IPv6_Policy")];

pub struct CniRoleModule;

/// For a call that makes the CNI's role and no more: each policy that it gets, with the switch that gives it.
fn policies(
    evaluator: &mut Evaluator<'_, '_>,
    call: ModuleId,
) -> Option<Vec<(&'static str, Value)>> {
    let block = evaluator.module(call).call.as_ref()?.0.clone();
    let source = block.body.literal("source")?;
    let is_it = |(name, folder, _): &&(&str, &str, &str)| {
        locate(source, name).is_some_and(|(own, _)| own == *folder)
    };
    let (.., cni) = MODULES.iter().find(is_it)?;
    if OTHER_POLICIES.iter().any(|name| block.body.attribute(name).is_some()) {
        return None;
    }
    for (switch, default) in
        [(&*format!("attach_{cni}_policy"), false), ("create", true), ("create_role", true)]
    {
        is_on(input(evaluator, call, switch).as_ref(), default)?.then_some(())?;
    }
    let mut policies = Vec::new();
    for (family, policy) in BY_FAMILY {
        let switch = input(evaluator, call, &format!("{cni}_enable_{family}"));
        if is_on(switch.as_ref(), false)? {
            policies.extend(switch.map(|switch| (policy, switch)));
        }
    }
    Some(policies)
}

fn role_address(evaluator: &Evaluator<'_, '_>, call: ModuleId) -> String {
    evaluator.module(call).address_of("aws_iam_role.this[0]")
}

impl Model<Survey<'_, '_>, ModuleId> for CniRoleModule {
    fn emit(&self, survey: &mut Survey<'_, '_>, call: ModuleId) -> bool {
        let Some(policies) = policies(&mut survey.evaluator, call).filter(|_| !survey.is_plan)
        else {
            return false;
        };
        let (address, place) =
            (role_address(&survey.evaluator, call), survey.place_in_call(call, START));
        survey.table.emit(Emitted::new(ResourceType::Role, address.clone(), &place));
        for (policy, switch) in policies {
            let place =
                Place { span: switch.span().unwrap_or(place.span.clone()), ..place.clone() };
            let attachment = Emitted::new(
                ResourceType::RolePolicyAttachment,
                format!("{address}.{policy}"),
                &place,
            )
            .with("role", reference(&address, "name"))
            .with("policy_arn", Value::from(&*format!("arn:aws:iam::aws:policy/{policy}")));
            survey.table.emit(attachment);
        }
        true
    }
}

impl ModuleModel for CniRoleModule {
    fn output(
        &self,
        evaluator: &mut Evaluator<'_, '_>,
        call: ModuleId,
        name: &str,
    ) -> Option<Result<Value>> {
        let attribute = name.trim_start_matches("iam_role_");
        if !["arn", "name"].contains(&attribute) {
            return None;
        }
        policies(evaluator, call)?;
        Some(Ok(reference(&role_address(evaluator, call), attribute)))
    }
}
