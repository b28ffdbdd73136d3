// A rule that is unsound, or wrongly written, is refused before anything is printed.

// RUN: echo '(select (ge x 0) z (negate z)) => (multiply (sign x) z)' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=SIGN
// SIGN: rules:1:1: the rule `line_1` is unsound for f32: at x = 0, z = 1, the pattern gives 1 and the replacement 0
// SIGN: no `--fp` mode allows it

// RUN: echo '(subtract (add x y) y) => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=CANCEL
// CANCEL: is unsound for f32
// CANCEL: `--fp=fast` would allow it
// CANCEL: it holds `for signed unsigned`

// RUN: echo '(subtract 0 x) => (negate x)' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: at x = 0, the pattern gives 0 and the replacement -0
// ZERO: `if zero_sign_unseen(root)`

// RUN: echo '(divide (multiply x 2) 2) => x for signed' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules --fp=fast 2>&1 | FileCheck %s --check-prefix=HALF
// HALF: is unsound for i32

// RUN: echo '(matmul a b) => (matmul b a)' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules --fp=fast 2>&1 | FileCheck %s --check-prefix=SWAP
// SWAP: is unsound for f32: at a = {{\[\[}}

// RUN: echo '(transpose (transpose x)) => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: is unsound for f32

// RUN: echo '(mul x 1) => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=OP
// OP: rules:1:2: a rule cannot name `mul`; did you mean `multiply`?
// OP: 1 │ (mul x 1) => x

// RUN: echo '(add x y => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=BRACKET
// BRACKET: rules:1:10: expected an operand or `)`

// RUN: echo '(add x 0) =>' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=END
// END: expected a pattern, such as `(add x 0)`, but the text ends

// RUN: echo '(add x y) => z' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=FREE
// FREE: the pattern does not always bind `z`

// RUN: echo '(add x y) => x if is_zero(y)' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: `is_zero` takes a constant here

// RUN: echo 'add_zero: (add x 0) => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: there is already a rule `add_zero`

// RUN: echo '(sine x) => (cosine x) for signed' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=NEVER
// NEVER: cannot be tested for signed

// RUN: echo '(minimum x 10) => x' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules --fp=fast 2>&1 | FileCheck %s --check-prefix=CAP
// CAP: is unsound for f32: at x = 11,

// RUN: echo '(sqrt (multiply x x)) => (abs x) if may_round(root)' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=SQUARE
// SQUARE: is unsound for f32

// RUN: echo '(select (eq C 100) x y) => y' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=ONE
// ONE: C = 100

// RUN: echo '(negate x) => (negate (negate (negate x)))' >%t.rules
// RUN: %exits 1 hlo-opt %s --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=GROWS
// GROWS: holds its pattern, so it would never end

// With its condition, or in the mode that it needs, a rule loads.
// RUN: echo '(transpose (transpose x)) => x if is_matrix(x) (subtract (add x y) y) => x' >%t.rules
// RUN: hlo-opt %s --rules=%t.rules --fp=fast -o /dev/null

// Rules that undo each other are named and left out.
// RUN: printf 'there: (add x x) => (multiply x 2)\nback: (multiply x 2) => (add x x)\n' >%t.rules
// RUN: hlo-opt %s -O --rules=%t.rules 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: these rules keep firing: back, there
// LOOP: stablehlo.add %arg0, %arg0
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.add %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
