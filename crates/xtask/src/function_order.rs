//! Puts a module's functions in the order of their names, and drops the names.
//!
//! wasm-bindgen orders them by size. With the instances of one generic function side by side, gzip does 7% better.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload,
};

type Step<T = ()> = Result<T, Error<Infallible>>;

struct Reordering {
    /// The module's own functions, by their old positions in the code section.
    order: Vec<usize>,
    new_indices: Vec<u32>,
}

pub fn by_name(module: &[u8]) -> Result<Vec<u8>> {
    let (mut names, mut own) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::FunctionSection(functions) => own = functions.count() as usize,
            Payload::CustomSection(section) => read_names(&section, &mut names)?,
            _ => {}
        }
    }
    let imported = imported_functions(module)?;
    names.resize(imported + own, "");
    let mut order: Vec<usize> = (0..own).collect();
    order.sort_by_key(|position| names[imported + position]);
    let mut new_indices: Vec<u32> = (0..u32::try_from(imported + own)?).collect();
    for (new, old) in order.iter().enumerate() {
        new_indices[imported + old] = u32::try_from(imported + new)?;
    }
    let mut reordered = Module::new();
    Reordering { order, new_indices }.parse_core_module(&mut reordered, Parser::new(0), module)?;
    Ok(reordered.finish())
}

fn imported_functions(module: &[u8]) -> Result<usize> {
    let mut count = 0;
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::ImportSection(section) = payload? {
            for import in section.into_imports() {
                count += usize::from(matches!(import?.ty, wasmparser::TypeRef::Func(_)));
            }
        }
    }
    Ok(count)
}

fn read_names<'m>(section: &CustomSectionReader<'m>, names: &mut Vec<&'m str>) -> Result<()> {
    let KnownCustom::Name(subsections) = section.as_known() else { return Ok(()) };
    for subsection in subsections {
        let Name::Function(functions) = subsection? else { continue };
        for naming in functions {
            let naming = naming?;
            names.resize(naming.index as usize, "");
            names.push(naming.name);
        }
    }
    Ok(())
}

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Step<u32> {
        Ok(self.new_indices[index as usize])
    }

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Step {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for position in &self.order {
            out.function(types[*position]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        out: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Step {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|position| self.parse_function_body(out, bodies[position].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Step {
        Ok(())
    }
}
