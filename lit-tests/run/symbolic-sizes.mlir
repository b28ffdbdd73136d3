// The shape assertions ask for `(b, 8)` and `(2 * b,)` with `b >= 20`.
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp 2>&1 | FileCheck %s
// RUN: hlo-opt %s -O --validate -o /dev/null
// CHECK: argument 0, a tensor<?x8xf32>, is drawn as a tensor<20x8xf32>
// CHECK: argument 1, a tensor<?xf32>, is drawn as a tensor<40xf32>
// CHECK: cpu agrees with interp
func.func @main(%x: tensor<?x8xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %least = stablehlo.constant dense<20> : tensor<i32>
  %b = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x8xf32>) -> tensor<i32>
  %n = stablehlo.get_dimension_size %y, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %enough = stablehlo.compare GE, %b, %least, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%enough) {error_message = "b >= 20", has_side_effect = true} : (tensor<i1>) -> ()
  %twice = stablehlo.add %b, %b : tensor<i32>
  %same = stablehlo.compare EQ, %n, %twice, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%same) {error_message = "n == 2 * b", has_side_effect = true} : (tensor<i1>) -> ()
  %0 = stablehlo.tanh %y : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// RUN: %exits 1 hlo-run %s --device=interp --entry=never --random-inputs 2>&1 | FileCheck %s --check-prefix=NEVER
// NEVER: cannot make random inputs for `@never`: no sizes were found that its shape assertions accept
func.func private @never(%x: tensor<?xf32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %holds = stablehlo.compare LT, %n, %zero, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%holds) {error_message = "n < 0", has_side_effect = true} : (tensor<i1>) -> ()
  return
}
