//! Reads the cases of `cases/`, and gives the files of each for each front end.

use willjoin_tests::cases::{self, Case, PlainGroup};
use willjoin_tests::pieces::with_pieces;

pub type Files = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Terraform,
    Plan,
    Pulumi,
    Python,
    Manifest,
}

/// The release that the npm package's tests install.
const PULUMI_EKS: &str = "4.3.0";

/// One configuration, in each form that it is written in. The files of any other form are empty.
pub struct Forms {
    pub terraform: Files,
    pub pulumi: Files,
    pub python: Files,
    pub manifest: Files,
    /// A JSON object of the variables that the plan is made with, and that the source leaves unknown.
    pub variables: Option<String>,
}

impl Forms {
    pub fn of(case: &Case<'_>) -> Self {
        let mut forms = Self {
            terraform: Vec::new(),
            pulumi: Vec::new(),
            python: Vec::new(),
            manifest: Vec::new(),
            variables: None,
        };
        for (heading, body) in &case.sections {
            if let Some(group) = PlainGroup::of(heading) {
                let user_data = ("user-data".to_owned(), body.clone());
                forms
                    .terraform
                    .extend([("main.tf".to_owned(), group.terraform()), user_data.clone()]);
                forms.pulumi.extend(cases::pulumi_program(PULUMI_EKS, &group.typescript()));
                forms.pulumi.push(user_data.clone());
                forms.python.extend(cases::python_program(PULUMI_EKS, &group.python()));
                forms.python.push(user_data);
                continue;
            }
            match *heading {
                "variables.json" => forms.variables = Some(body.clone()),
                "cluster.yaml" => forms.manifest.push((heading.to_string(), body.clone())),
                "index.ts" => {
                    let imports = "import * as fs from \"fs\";\nimport * as k8s from \"@pulumi/kubernetes\";\n";
                    let program = imports.to_owned() + &with_pieces(body, "index.ts");
                    forms.pulumi.extend(cases::pulumi_program(PULUMI_EKS, &program));
                }
                "__main__.py" => forms
                    .python
                    .extend(cases::python_program(PULUMI_EKS, &with_pieces(body, heading))),
                path if path.ends_with(".tf") => {
                    forms.terraform.push((path.to_owned(), with_pieces(body, "main.tf")));
                }
                _ => panic!("{}: no form has a section `{heading}`", case.title),
            }
        }
        forms
    }
}
