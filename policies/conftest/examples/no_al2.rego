# No node group may run Amazon Linux 2.
package main

import rego.v1

deny contains sprintf("%s runs Amazon Linux 2", [group.address]) if {
	some group in input.node_groups
	group.os == "al2"
}

warn contains sprintf("the OS of %s is unknown; name it under [[image]] in willjoin.toml", [group.address]) if {
	some group in input.node_groups
	group.os == "unknown"
}
