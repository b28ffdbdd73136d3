//! Writes the first COUNT programs of a KIND into FOLDER, as `SEED.mlir`. The `@main` of `SEED.inputs` gives their inputs.

use std::error::Error;

use hlo_generate::{Program, product_program, program};
use hlo_ir::Literal;

const USAGE: &str = "usage: write general|product FOLDER COUNT";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kind, folder, count] = &arguments[..] else { return Err(USAGE.into()) };
    let generate = match kind.as_str() {
        "general" => program,
        "product" => product_program,
        _ => return Err(USAGE.into()),
    };
    for seed in 0..count.parse()? {
        let Program { module, inputs } = generate(seed);
        std::fs::write(format!("{folder}/{seed}.mlir"), hlo_syntax::print(&module))?;
        std::fs::write(format!("{folder}/{seed}.inputs"), function_returning(&inputs))?;
    }
    Ok(())
}

fn function_returning(literals: &[Literal]) -> String {
    let list =
        |item: &dyn Fn(usize) -> String, separator| Vec::from_iter((0..literals.len()).map(item)).join(separator);
    let text = |at: usize| hlo_syntax::print_literal(&literals[at], usize::MAX);
    let constants = list(&|at| format!("%{at} = stablehlo.constant {}", text(at)), "\n");
    let (values, types) = (list(&|at| format!("%{at}"), ", "), list(&|at| literals[at].ty().to_string(), ", "));
    format!("func.func @main() -> ({types}) {{\n{constants}\n\"func.return\"({values}) : ({types}) -> ()\n}}\n")
}
