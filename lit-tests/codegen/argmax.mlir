// RUN: hlo-opt %s --emit=tile | FileCheck %s
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: sed 's/compare LT/compare GT/' %s | %sim hlo-run - --device=cuda --random-inputs --compare=interp
// RUN: sed 's/compare LT/compare GT/' %s | hlo-run - --device=cpu --random-inputs --compare=interp

// Threads share the terms in order, so a tie goes to the first element or to the last, as the body has it.
// CHECK: reduce {{.*}} < 1000 [{{.*}}threads {{.*}}ordered
// CHECK: : i32, {{.*}}: i32 = fold
func.func @main(%x: tensor<8x1000xi32>) -> tensor<8xi32> {
  %places = stablehlo.iota dim = 1 : tensor<8x1000xi32>
  %least = stablehlo.constant dense<-2147483648> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.reduce(%x init: %least), (%places init: %zero) across dimensions = [1]
    : (tensor<8x1000xi32>, tensor<8x1000xi32>, tensor<i32>, tensor<i32>) -> (tensor<8xi32>, tensor<8xi32>)
   reducer(%a: tensor<i32>, %b: tensor<i32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %wins = stablehlo.compare GT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %ties = stablehlo.compare EQ, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %is_earlier = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %wins_tie = stablehlo.and %ties, %is_earlier : tensor<i1>
    %stays = stablehlo.or %wins, %wins_tie : tensor<i1>
    %element = stablehlo.select %wins, %a, %b : tensor<i1>, tensor<i32>
    %place = stablehlo.select %stays, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %element, %place : tensor<i32>, tensor<i32>
  }
  return %0#1 : tensor<8xi32>
}
