package examples_test

import rego.v1

import data.main

denials(report, words) := {message | some message in main.deny with input as report; contains(message, words)}

changed(report, key, value) := json.patch(report, [{"op": "add", "path": ["node_groups", 0, key], "value": value}])

test_al2_is_denied if {
	count(denials(data.reports["template-upgrade"], "Amazon Linux 2")) == 1
	count(denials(data.reports.sound, "Amazon Linux 2")) == 0
}

test_a_group_without_the_label_is_denied if {
	count(denials(data.reports.sound, "lacks the label")) == 2
	count(denials(changed(data.reports.sound, "labels", {"example.com/team": "search"}), "lacks the label")) == 1
}

test_an_image_must_be_approved if {
	count(denials(data.reports.sound, "not approved")) == 0
	count(denials(data.reports.hardening, "not approved")) == 0
	every image in ["ami-other", "«var.image»", null] {
		count(denials(changed(data.reports.hardening, "image", image), "not approved")) == 1
	}
}
