//! Calls that lead into the functions and classes of an excerpt, whose own callers are not at hand.

use std::sync::Arc;

use ruff_python_ast::{Parameters, Stmt};
use willjoin_model::SourceFile;

use super::syntax;

/// No program declares it, so its attributes are unknown values.
const CALLER: &str = "caller_";

pub fn calls(file: &Arc<SourceFile>) -> Vec<(String, String)> {
    let Ok(module) = syntax::parse(file) else { return Vec::new() };
    let call = |statement: &Stmt| {
        let (name, arguments) = match statement {
            Stmt::FunctionDef(function) => {
                (&function.name, unknown_arguments(&function.parameters, 0))
            }
            Stmt::ClassDef(class) => {
                let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
                let constructor = methods.find(|method| method.name.as_str() == "__init__")?;
                (&class.name, unknown_arguments(&constructor.parameters, 1))
            }
            _ => return None,
        };
        Some((name.to_string(), format!("{name}({arguments})")))
    };
    module.body.iter().filter_map(call).collect()
}

fn unknown_arguments(parameters: &Parameters, skipped: usize) -> String {
    let names = parameters.iter_non_variadic_params().skip(skipped).map(|it| it.name());
    let arguments: Vec<String> = names.map(|name| format!("{name}={CALLER}.{name}")).collect();
    arguments.join(", ")
}
