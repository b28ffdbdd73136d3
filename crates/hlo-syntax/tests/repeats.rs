//! An op that looks like an earlier one is still read, verified and printed as itself.

use hlo_syntax::{DebugInfo, PrintOptions, parse, print, print_with};

/// A module as it prints, with `ops` as the body of its function.
fn module(ops: &[&str]) -> String {
    let header = "func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<3xf32>)";
    format!("module {{\n  {header} {{\n    {}\n    return\n  }}\n}}\n", ops.join("\n    "))
}

#[test]
fn repeats_keep_their_own_operands() {
    let text = module(&[
        "%0 = stablehlo.subtract %arg0, %arg0 : tensor<2xf32>",
        "%1 = stablehlo.subtract %arg1, %0 : tensor<2xf32>",
        "%2:2 = stablehlo.optimization_barrier %0, %1 : tensor<2xf32>, tensor<2xf32>",
        "%3 = stablehlo.subtract %2#1, %2#0 : tensor<2xf32>",
        "%4 = stablehlo.subtract %3, %arg0 {a.b} : tensor<2xf32>",
        "%5 = stablehlo.subtract %arg0, %4 {a.b} : tensor<2xf32>",
        "%6 = stablehlo.subtract %5, %4 : tensor<2xf32>",
    ]);
    assert_eq!(print(&parse(&text).unwrap()), text);
}

#[test]
fn a_name_in_a_string_is_no_operand() {
    let text = module(&[
        r#"%0 = stablehlo.custom_call @"%arg0"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>"#,
        r#"%1 = stablehlo.custom_call @"%arg0"(%arg1) : (tensor<2xf32>) -> tensor<2xf32>"#,
        r#"%2 = stablehlo.custom_call @"%arg1"(%arg1) : (tensor<2xf32>) -> tensor<2xf32>"#,
        "%3 = stablehlo.abs %2 : tensor<2xf32>",
    ]);
    let mut read = parse(&text).unwrap();
    let main = read.function_mut("main").unwrap();
    let ops: Vec<_> = main.ops(main.body()).collect();
    main.set_kind(ops[1], main.kind(ops[0]).clone());
    assert_eq!(print(&read), text);
}

#[test]
fn a_repeat_may_go_on_in_the_next_line() {
    let first = "%0 = a.b %arg0 : tensor<2xf32>";
    let last = "%2 = stablehlo.abs %1 : tensor<3xf32>";
    let read = parse(&module(&[first, "%1 = a.b %arg1 : tensor<2xf32>", "-> tensor<3xf32>", last])).unwrap();
    assert_eq!(print(&read), module(&[first, "%1 = a.b %arg1 : tensor<2xf32> -> tensor<3xf32>", last]));
}

#[test]
fn a_repeat_has_its_own_location() {
    let ops = [
        r#"%0 = stablehlo.abs %arg0 : tensor<2xf32> loc("first")"#,
        r#"%1 = stablehlo.abs %0 : tensor<2xf32> loc("second")"#,
    ];
    let text = module(&ops);
    let read = parse(&text).unwrap();
    let main = read.function("main").unwrap();
    let span = main.op_location(main.ops(main.body()).nth(1).unwrap()).span;
    assert_eq!((span.start as usize, span.len as usize), (text.rfind("stablehlo.abs").unwrap(), "stablehlo.abs".len()));
    let debug_info = Some(DebugInfo { file: "", source: &text, is_inline: true });
    let printed = print_with(&read, PrintOptions { debug_info, ..PrintOptions::default() });
    assert!(ops.iter().all(|op| printed.contains(op)), "{printed}");
}

#[test]
fn a_repeat_with_a_bad_operand_is_refused() {
    for (operand, message) in [
        ("%arg2", "`%arg2` has type tensor<3xf32>, but is used as tensor<2xf32>"),
        ("%9", "`%9` is not defined at this point"),
    ] {
        let repeat = format!("%1 = stablehlo.abs {operand} : tensor<2xf32>");
        let ops = ["%0 = stablehlo.abs %arg0 : tensor<2xf32>", &repeat, "%2 = stablehlo.abs %1 : tensor<2xf32>"];
        assert_eq!(parse(&module(&ops)).unwrap_err().message, message);
    }
}

#[test]
fn a_repeat_is_verified_with_its_own_sizes() {
    let text = module(&[
        "%c = stablehlo.constant dense<2> : tensor<1xi64>",
        "%c_0 = stablehlo.constant dense<3> : tensor<1xi64>",
        "%0 = stablehlo.dynamic_iota %c, dim = 0 : (tensor<1xi64>) -> tensor<2xf32>",
        "%1 = stablehlo.dynamic_iota %c_0, dim = 0 : (tensor<1xi64>) -> tensor<2xf32>",
        "%2 = stablehlo.not %0 : tensor<2xf32>",
        "%3 = stablehlo.not %1 : tensor<2xf32>",
    ]);
    let errors = hlo_ir::verify(&parse(&text).unwrap()).unwrap_err();
    let lines: Vec<_> = errors.iter().map(|error| text[..error.location.span.start as usize].lines().count()).collect();
    assert_eq!(lines, [6, 7, 8]);
}

#[test]
fn a_long_function_prints_in_order() {
    let op = |index: usize| format!("%{} = stablehlo.abs %{index} : tensor<2xf32>", index + 1);
    let ops: Vec<_> =
        ["%0 = stablehlo.abs %arg0 : tensor<2xf32>".to_owned()].into_iter().chain((0..40_000).map(op)).collect();
    let text = module(&ops.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(print(&parse(&text).unwrap()) == text);
}
