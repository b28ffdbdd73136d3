// RUN: hlo-run %s --device=cpu --random-inputs --no-fallback --compare=interp
// RUN: %sim hlo-run %s --device=cuda --random-inputs --no-fallback --compare=interp
// RUN: hlo-opt %s --emit=plan | FileCheck %s

// Each part of the state that changes is copied in once. In each of the 7 rounds, two more copies set %twice and %reset.
// CHECK: "copies": 20
// CHECK: "interpreted": []
func.func @main(%x: tensor<5xf32>, %y: tensor<5xf32>) -> (tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:7 = stablehlo.while(%i = %zero, %a = %x, %b = %y, %sum = %x, %twice = %y, %reset = %y, %fixed = %y)
      : tensor<i32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
  cond {
    %end = stablehlo.constant dense<7> : tensor<i32>
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %1 = stablehlo.multiply %twice, %a : tensor<5xf32>
    %2 = stablehlo.add %sum, %1 : tensor<5xf32>
    %3 = stablehlo.subtract %2, %reset : tensor<5xf32>
    %4 = stablehlo.add %3, %fixed : tensor<5xf32>
    stablehlo.return %next, %b, %a, %4, %4, %x, %fixed
      : tensor<i32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
  }
  return %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %x
    : tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
}
