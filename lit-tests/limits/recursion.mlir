// A recursion with no way out is refused before it fills the memory.
// RUN: hlo-opt %s -O --emit=plan | grep '"launches"'
// RUN: %exits 1 hlo-run %s --device=cpu --random-inputs 2>&1 | FileCheck %s
// RUN: %exits 1 hlo-run %s --device=interp --random-inputs 2>&1 | FileCheck %s
// CHECK: cannot run `@main`: it starts a recursion that never ends
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @ping(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @ping(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.sine %x : tensor<4xf32>
  %1 = call @pong(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func private @pong(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @ping(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// This one ends, after 2^60 calls. A pass that tries it for a size gives up.
// RUN: hlo-opt %s --passes='refine-shapes{entry=sized}' | grep 'call @halves'
func.func @sized() -> tensor<i64> {
  %n = stablehlo.constant dense<0x1000000000000000> : tensor<i64>
  %0 = call @halves(%n) : (tensor<i64>) -> tensor<i64>
  return %0 : tensor<i64>
}
func.func private @halves(%n: tensor<i64>) -> tensor<i64> {
  %one = stablehlo.constant dense<1> : tensor<i64>
  %half = stablehlo.shift_right_logical %n, %one : tensor<i64>
  %is_large = stablehlo.convert %half : (tensor<i64>) -> tensor<i1>
  %0 = "stablehlo.if"(%is_large) ({
    %a = func.call @halves(%half) : (tensor<i64>) -> tensor<i64>
    %b = func.call @halves(%half) : (tensor<i64>) -> tensor<i64>
    %sum = stablehlo.add %a, %b : tensor<i64>
    stablehlo.return %sum : tensor<i64>
  }, {
    stablehlo.return %n : tensor<i64>
  }) : (tensor<i1>) -> tensor<i64>
  return %0 : tensor<i64>
}
