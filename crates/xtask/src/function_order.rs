//! Puts functions that are alike side by side in a module, and drops its custom sections.
//!
//! gzip only looks 32 KB back, and wasm-bindgen orders functions by size. This order compresses a tenth better.

use std::collections::VecDeque;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser, Payload};

type Step<T = ()> = Result<T, Error<Infallible>>;

/// Functions are compared by the runs of this many bytes in them.
const RUN_BYTES: usize = 6;
/// A run is known by a hash of this many bits.
const HASH_BITS: u32 = 22;
/// How many of the latest runs a function is compared with.
const RECENT_RUNS: usize = 24_000;
/// A run that more functions have than this says little about any of them.
const MOST_HOLDERS: usize = 300;
/// Added to each function's length, or the tiniest would always seem the most alike.
const EXTRA_LENGTH: usize = 200;

struct Reordering {
    /// The module's own functions, by their old positions in the code section.
    order: Vec<usize>,
    new_indices: Vec<u32>,
}

pub fn by_likeness(module: &[u8]) -> Result<Vec<u8>> {
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::CodeSectionEntry(body) = payload? {
            bodies.push(body.as_bytes());
        }
    }
    let order = order_of(&bodies);
    let imported = imported_functions(module)?;
    let mut new_indices: Vec<u32> = (0..u32::try_from(imported + bodies.len())?).collect();
    for (new, old) in order.iter().enumerate() {
        new_indices[imported + old] = u32::try_from(imported + new)?;
    }
    let mut reordered = Module::new();
    Reordering { order, new_indices }.parse_core_module(&mut reordered, Parser::new(0), module)?;
    Ok(reordered.finish())
}

/// Next is always the function of which the largest share has come up lately.
fn order_of(bodies: &[&[u8]]) -> Vec<usize> {
    let runs: Vec<Vec<usize>> = bodies.iter().map(|body| runs_in(body)).collect();
    let mut recent = Recent::new(&runs);
    let mut left: Vec<usize> = (0..bodies.len()).collect();
    let mut order = Vec::new();
    while !left.is_empty() {
        let (mut best, mut best_share) = (0, 0.0);
        for (position, &function) in left.iter().enumerate() {
            let length = bodies[function].len() + EXTRA_LENGTH;
            let share = recent.shared[function] as f64 / length as f64;
            if share > best_share {
                (best, best_share) = (position, share);
            }
        }
        let next = left.remove(best);
        runs[next].iter().for_each(|&run| recent.push(run));
        order.push(next);
    }
    order
}

fn runs_in(body: &[u8]) -> Vec<usize> {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = |run: &[u8]| {
        let mut word = [0; 8];
        word[..RUN_BYTES].copy_from_slice(run);
        (u64::from_le_bytes(word).wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - HASH_BITS)) as usize
    };
    body.windows(RUN_BYTES).map(hash).collect()
}

/// The runs of the functions that were placed last.
struct Recent {
    queue: VecDeque<usize>,
    /// By run, how often it is in the queue.
    counts: Vec<u32>,
    /// By run, the functions that have it.
    holders: Vec<Vec<usize>>,
    /// By function, how many of its runs are in the queue.
    shared: Vec<usize>,
}

impl Recent {
    fn new(runs: &[Vec<usize>]) -> Self {
        let mut holders = vec![Vec::new(); 1 << HASH_BITS];
        for (function, runs) in runs.iter().enumerate() {
            for &run in runs {
                if holders[run].last() != Some(&function) {
                    holders[run].push(function);
                }
            }
        }
        holders.iter_mut().filter(|it| it.len() > MOST_HOLDERS).for_each(Vec::clear);
        let (counts, shared) = (vec![0; holders.len()], vec![0; runs.len()]);
        Self { queue: VecDeque::new(), counts, holders, shared }
    }

    fn push(&mut self, run: usize) {
        self.queue.push_back(run);
        self.counts[run] += 1;
        if self.counts[run] == 1 {
            self.holders[run].iter().for_each(|&function| self.shared[function] += 1);
        }
        if self.queue.len() > RECENT_RUNS
            && let Some(oldest) = self.queue.pop_front()
        {
            self.counts[oldest] -= 1;
            if self.counts[oldest] == 0 {
                self.holders[oldest].iter().for_each(|&function| self.shared[function] -= 1);
            }
        }
    }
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
