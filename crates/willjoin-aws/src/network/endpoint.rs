//! `aws_vpc_endpoint`.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, HOLE, ResourceType, Unknown};

use super::address::with_doubt;
use super::routes::{TABLE_KINDS, TableId, table_link};
use super::security_group::SecurityGroups;
use super::subnet::{SubnetId, Switch};
use super::{Named, Network};
use crate::inventory::Inventory;
use crate::link::{Answer, Link, doubt_of_existence};

pub struct Endpoint {
    pub named: Named,
    /// Such as `ec2` or `ecr.api`.
    service: Fact<String>,
    pub is_gateway: Fact<bool>,
    pub private_dns: Switch,
    pub subnets: Vec<Link<SubnetId>>,
    pub security_groups: SecurityGroups,
    pub tables: Vec<Link<TableId>>,
}

impl Endpoint {
    pub fn is_for(&self, service: &str) -> Answer {
        match &self.service {
            Fact::Unknown(unknown) => Answer::Unknown(unknown.hiding("the service of an endpoint")),
            own => own.is(service).into(),
        }
    }
}

/// The part of `com.amazonaws.REGION.SERVICE` after the Region, which may be unknown.
fn service_in(name: &Value) -> Fact<String> {
    let text = name.text().unwrap_or_default();
    let after_region =
        text.shape().split_once("amazonaws.").and_then(|(_, rest)| rest.split_once('.'));
    match (after_region, name.doubt()) {
        (Some((_, service)), _) if !service.contains(HOLE) => Fact::Known(service.to_owned()),
        (_, Some(doubt)) => Fact::Unknown(doubt),
        _ => Fact::Absent,
    }
}

fn tables_in(inventory: &mut Inventory<'_>, list: &Value) -> Vec<Link<TableId>> {
    let links = inventory.links(list, &TABLE_KINDS);
    links.into_iter().map(|link| table_link(inventory, link)).collect()
}

fn read_endpoint(inventory: &mut Inventory<'_>, id: ResourceId) -> Endpoint {
    let [name, kind, dns, subnets, groups, tables] = [
        "service_name",
        "vpc_endpoint_type",
        "private_dns_enabled",
        "subnet_ids",
        "security_group_ids",
        "route_table_ids",
    ]
    .map(|name| inventory.attribute(id, name));
    let mut service = service_in(&name);
    if let Some(lookup) = inventory.link(&name, &[ResourceType::ServiceLookup]).only() {
        let short_name = inventory.attribute(lookup, "service");
        service = match with_doubt(&short_name, short_name.string()) {
            Fact::Absent => service_in(&inventory.attribute(lookup, "service_name").or(name)),
            fact => fact,
        };
    }
    Endpoint {
        named: inventory.named(id),
        service,
        is_gateway: with_doubt(&kind, kind.string())
            .map(|kind| kind.eq_ignore_ascii_case("gateway"))
            .or(true),
        private_dns: Switch::of(&dns, false),
        subnets: inventory.subnets_in(&subnets),
        security_groups: inventory.security_groups_in(&groups),
        tables: tables_in(inventory, &tables),
    }
}

/// Adds what an association gives. `doubt` is why it may be for another endpoint.
fn extend(
    inventory: &mut Inventory<'_>,
    endpoint: &mut Endpoint,
    association: ResourceId,
    doubt: Option<Unknown>,
) {
    let [subnet, group, table, dns] =
        ["subnet_id", "security_group_id", "route_table_id", "private_dns_enabled"]
            .map(|name| inventory.attribute(association, name));
    let listed = |value: Value| Value::list(value.items());
    endpoint.subnets.extend(inventory.subnets_in(&listed(subnet)));
    endpoint.security_groups.extend(inventory.security_groups_in(&listed(group)));
    endpoint.tables.extend(tables_in(inventory, &listed(table)));
    if !dns.is_off() {
        endpoint.private_dns = Switch::of(&dns, false);
        if let Some(doubt) = doubt {
            endpoint.private_dns.is_on = Fact::Unknown(doubt);
        }
    }
}

pub fn read(inventory: &mut Inventory<'_>, network: &mut Network) {
    let ids = inventory.all(ResourceType::VpcEndpoint);
    let mut endpoints: Vec<Endpoint> = ids.iter().map(|id| read_endpoint(inventory, *id)).collect();
    for (id, endpoint) in ids.iter().zip(&mut endpoints) {
        if endpoint.security_groups.is_empty() {
            let vpc = inventory.vpc_of(*id);
            endpoint.security_groups.push(vpc.map(|vpc| inventory.default_group_of(vpc)));
        }
    }
    for association in inventory.all(ResourceType::VpcEndpointAssociation) {
        let link =
            inventory.linked(association, "vpc_endpoint_id", ResourceType::VpcEndpoint, |at| at);
        let doubt = link.only().is_none().then(|| link.why_unsure());
        let meant =
            if link.doubt.is_some() { (0..endpoints.len()).collect() } else { link.candidates };
        for position in meant {
            extend(inventory, &mut endpoints[position], association, doubt.clone());
        }
    }
    for (id, endpoint) in ids.into_iter().zip(endpoints) {
        let doubt = doubt_of_existence(&endpoint.named.place);
        network.endpoints.add(&inventory.vpc_of(id), endpoint, doubt);
    }
}
