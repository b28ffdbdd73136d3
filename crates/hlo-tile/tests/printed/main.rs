//! The tiles that schedules give, on their printed form.

mod dot;
mod transpose;

use hlo_ir::FpMode;
use hlo_target::{Cpu, DotInstructions, GpuArch, Target};

const A100: Target = Target::Gpu(GpuArch::Sm80);
const AVX512: Target =
    Target::Cpu(Cpu { vector_bytes: 64, has_fma: true, dot_instructions: DotInstructions::BASIC, cores: 4 });

/// `body` computes `%c` of type `C` from `%a` of type `A` and `%b` of type `B`.
fn printed(target: Target, types: [&str; 3], body: &str) -> String {
    let text = format!("func.func @main(%a: A, %b: B) -> C {{ {body} return %c : C }}");
    let text =
        ['A', 'B', 'C'].iter().zip(types).fold(text, |text, (name, ty)| text.replace(*name, &format!("tensor<{ty}>")));
    let module = hlo_syntax::parse(&text).unwrap();
    let function = module.function("main").unwrap();
    let program = hlo_tile::build(
        function,
        &hlo_fusion::schedule(function, &[], target, FpMode::Safe),
        &[],
        target,
        FpMode::Safe,
    );
    assert_eq!(program.verify(), Ok(()));
    program.to_string()
}

/// Each of `expected` is on a later line than the one before, and none of `absent` is anywhere.
#[track_caller]
fn check(text: &str, expected: &[&str], absent: &[&str]) {
    let mut lines = text.lines();
    expected.iter().for_each(|part| assert!(lines.any(|line| line.contains(part)), "no `{part}` in order in\n{text}"));
    absent.iter().for_each(|part| assert!(!text.contains(part), "`{part}` is in\n{text}"));
}
