# A group that does not leave its image to EKS must name an approved one. An image that is unknown is not approved.
package main

import rego.v1

approved_images := {
	"eks-optimized",
	"/aws/service/eks/optimized-ami/*",
	"/aws/service/bottlerocket/*",
	"ami-0123456789abcdef0",
}

deny contains sprintf("%s has the image %v, which is not approved", [group.address, group.image]) if {
	some group in input.node_groups
	group.own_image != false
	not is_approved(group.image)
}

is_approved(image) if {
	is_string(image)
	some pattern in approved_images
	glob.match(pattern, null, trim_prefix(image, "resolve:ssm:"))
}
