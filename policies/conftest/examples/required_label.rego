# Every node must say which team it belongs to.
package main

import rego.v1

required_label := "example.com/team"

deny contains sprintf("%s lacks the label %s", [group.address, required_label]) if {
	some group in input.node_groups
	not group.labels[required_label]
}
