//! The input is a configuration, and the template that it may read.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let group = br#"
        resource "aws_launch_template" "fuzz" { user_data = base64encode(jsonencode(local.fuzz)) }
        resource "aws_eks_node_group" "fuzz" {
          launch_template { id = aws_launch_template.fuzz.id }
        }"#;
    let files = [("main.tf", bytes), ("user-data", bytes), ("group.tf", group)];
    willjoin_fuzz::exercise(&files, ".", &Default::default());
});
