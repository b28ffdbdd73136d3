// RUN: hlo-opt %s -O --validate | FileCheck %s

sdy.mesh @mesh = <["a"=2, "b"=2]>

// Each constraint says what propagation would.
// CHECK-LABEL: @implied
// CHECK-NEXT: return %arg0
func.func @implied(%x: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {"b"}]>}) -> tensor<8x4xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<8x4xf32>) -> tensor<4x8xf32>
  %1 = sdy.sharding_constraint %0 <@mesh, [{"b"}, {"a"}]> : tensor<4x8xf32>
  %one = stablehlo.constant dense<1.0> : tensor<4x8xf32>
  %2 = sdy.sharding_constraint %one <@mesh, [{"b"}, {"a"}]> : tensor<4x8xf32>
  %3 = stablehlo.multiply %1, %2 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"b"}, {"a"}]>]>} : tensor<4x8xf32>
  %4 = stablehlo.transpose %3, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>
  return %4 : tensor<8x4xf32>
}

// These two move data: one gathers, and one scatters a sum.
// CHECK-LABEL: @moves
// CHECK-NEXT: sdy.sharding_constraint %arg0 <@mesh, [{}, {"b"}]>
// CHECK-NEXT: stablehlo.dot_general
// CHECK-NEXT: sdy.sharding_constraint %{{.*}} <@mesh, [{"b"}, {"a"}]>
func.func @moves(%x: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {"b"}]>}) -> tensor<8x8xf32> {
  %0 = sdy.sharding_constraint %x <@mesh, [{}, {"b"}]> : tensor<8x4xf32>
  %1 = stablehlo.dot_general %0, %x, contracting_dims = [1] x [1] : (tensor<8x4xf32>, tensor<8x4xf32>) -> tensor<8x8xf32>
  %2 = sdy.sharding_constraint %1 <@mesh, [{"b"}, {"a"}]> : tensor<8x8xf32>
  return %2 : tensor<8x8xf32>
}
