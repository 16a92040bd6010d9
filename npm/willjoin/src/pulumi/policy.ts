// `willjoin/policy`: the checks as the policies of a Pulumi policy pack.

import type {
  Policies,
  PolicyResource,
  ReportViolation,
  ResourceValidationArgs,
  StackValidationArgs,
} from "@pulumi/policy";

import type { Finding } from "../types.js";
import { checkResources, describe, hasInputsThatMatter, ruleIds } from "./resource-data.js";
import type { ResourceState } from "./resource-data.js";

/** To read an unknown value through the proxy would end the policy, and make it advisory. */
function withoutProxy(props: object): object {
  const properties = Object.entries(Object.getOwnPropertyDescriptors(props));
  return Object.fromEntries(properties.map(([key, { value }]) => [key, value]));
}

/** The policies for a `PolicyPack`. Errors are mandatory and warnings advisory, unless it is configured otherwise. */
export function policies(): Policies {
  /** A stack policy gets only outputs, and so needs these. */
  const inputs = new Map<string, object>();
  const told = new Set<string>();
  const key = ({ rule, severity, resource }: Finding): string => `${rule} ${severity} ${resource}`;

  function ofResource({ type, urn, props, opts }: ResourceValidationArgs): Finding[] {
    if (!hasInputsThatMatter(type)) return [];
    const own = { urn, parent: opts.parent, custom: true, inputs: withoutProxy(props) };
    inputs.set(urn, own.inputs);
    return checkResources("resourcePolicy", opts.parent ? [{ urn: opts.parent }, own] : [own]);
  }

  function stateOf(resource: PolicyResource): ResourceState {
    const urns = (others: PolicyResource[]): string[] => others.map((other) => other.urn);
    const byProperty = Object.entries(resource.propertyDependencies);
    return {
      urn: resource.urn,
      parent: resource.parent?.urn,
      inputs: inputs.get(resource.urn),
      outputs: hasInputsThatMatter(resource.type) ? withoutProxy(resource.props) : undefined,
      dependencies: urns(resource.dependencies),
      propertyDependencies: Object.fromEntries(byProperty.map(([name, on]) => [name, urns(on)])),
    };
  }

  function ofStack({ resources }: StackValidationArgs): Finding[] {
    const findings = checkResources("stackPolicy", resources.map(stateOf));
    return findings.filter((finding) => !told.has(key(finding)));
  }

  return (["error", "warning"] as const).flatMap((severity) => {
    const common = {
      enforcementLevel: severity === "error" ? "mandatory" : "advisory",
      configSchema: { properties: { ignore: { type: "array", items: { type: "string" } } } },
    } as const;
    const report = (findings: Finding[], config: object, violate: ReportViolation): Finding[] => {
      const ignored = ruleIds((config as { ignore?: unknown }).ignore, "ignore");
      const own = findings.filter((it) => it.severity === severity && !ignored.has(it.rule));
      for (const finding of own) violate(describe(finding), finding.resource);
      return own;
    };
    const what = severity === "error" ? "are certain to fail" : "may fail, or lose a setting";
    return [
      {
        ...common,
        name: `node-${severity}s`,
        description: `EKS nodes whose user data or settings ${what}.`,
        validateResource(args: ResourceValidationArgs, violate: ReportViolation): void {
          for (const it of report(ofResource(args), args.getConfig(), violate)) told.add(key(it));
        },
      },
      {
        ...common,
        name: `stack-${severity}s`,
        description: `EKS node groups that ${what}, given the resources around them.`,
        validateStack(args: StackValidationArgs, violate: ReportViolation): void {
          report(ofStack(args), args.getConfig(), violate);
        },
      },
    ];
  });
}
