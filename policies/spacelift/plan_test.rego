# data.reports holds what willjoin says of the projects in examples/, and of one that cannot be parsed.
package spacelift_test

import rego.v1

import data.spacelift

run_with(report) := {"third_party_metadata": {"custom": {"willjoin": report}}}

test_a_sound_project_passes if {
	spacelift.deny == set() with input as run_with(data.reports.sound)
	spacelift.warn == set() with input as run_with(data.reports.sound)
}

test_an_error_denies_at_its_line if {
	some message in spacelift.deny with input as run_with(data.reports["template-upgrade"])
	startswith(message, "willjoin[contents-as-path] examples/template-upgrade/main.tf:14: ")
}

test_a_warning_only_warns if {
	spacelift.deny == set() with input as run_with(data.reports.hardening)
	count(spacelift.warn) == 1 with input as run_with(data.reports.hardening)
}

test_an_incomplete_check_denies if {
	count(spacelift.deny) == 1 with input as run_with(data.reports.broken)
}

test_a_report_that_is_missing_or_of_another_form_denies if {
	count(spacelift.deny) == 1 with input as {}
	changes := [{"schema": 2}, {"findings": null}, {"findings": [{"severity": "fatal", "location": null}]}]
	every change in changes {
		count(spacelift.deny) == 1 with input as run_with(object.union(data.reports.sound, change))
	}
}

test_an_unchecked_group_warns if {
	unchecked := [{"op": "replace", "path": "node_groups/0/verdict", "value": "unchecked"}]
	count(spacelift.warn) == 1 with input as run_with(json.patch(data.reports.sound, unchecked))
}

test_a_group_that_only_the_plan_has_warns if {
	group := {"address": "a", "type": "aws_eks_node_group", "change": {"actions": ["create"]}}
	empty := run_with(object.union(data.reports.sound, {"node_groups": []}))
	count(spacelift.warn) == 1 with input as object.union(empty, {"terraform": {"resource_changes": [group]}})
}
