// DEFINE: %{refine} = hlo-opt %s --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism
// RUN: hlo-opt %s --stablehlo-refine-arguments='types=tensor<1x6x2xf32>,tensor<f32>' -o %t
// RUN: hlo-opt %t --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism --stablehlo-check-shape-assertions \
// RUN:   | FileCheck %s --implicit-check-not='?' --implicit-check-not=shape_assertion
// CHECK: @not_main(%arg0: tensor<1x6x2xf32>, %arg1: tensor<f32>) -> (tensor<1x7x2xf32>, tensor<1x12x2xf32>, tensor<1x3x2xf32>, tensor<6xf32>)
// CHECK: stablehlo.convolution

// RUN: hlo-opt %s --stablehlo-refine-arguments="types='tensor<1x2x2xf32>, tensor<f32>'" -o %t
// RUN: %exits 1 hlo-opt %t --stablehlo-check-shape-assertions 2>&1 | grep 'too short: 2'
// RUN: hlo-opt %t --stablehlo-check-shape-assertions=enable-shape-assertions=false | not grep shape_assertion
// RUN: %exits 1 %{refine} --stablehlo-check-shape-assertions 2>&1 | grep 'refine the shapes first'
// RUN: %exits 1 hlo-opt %s --stablehlo-refine-arguments='types=tensor<3xi1>' 2>&1 | grep 'not (tensor<3xi1>)'
func.func @not_main(%x: tensor<1x?x2xf32>, %bound: tensor<f32>) -> (tensor<1x?x2xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?xf32>) {
  %size = stablehlo.get_dimension_size %x, dim = 1 : (tensor<1x?x2xf32>) -> tensor<i32>
  %least = stablehlo.constant dense<4> : tensor<i32>
  %is_long = stablehlo.compare GE, %size, %least : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%is_long, %size) {api_version = 2 : i32, error_message = "too short: {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  %kernel = stablehlo.constant dense<1.0> : tensor<2x2x2xf32>
  %padding = stablehlo.constant dense<1> : tensor<1x2xi32>
  %0 = "stablehlo.dynamic_conv"(%x, %kernel, %padding) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x?x2xf32>, tensor<2x2x2xf32>, tensor<1x2xi32>) -> tensor<1x?x2xf32>
  %1 = "stablehlo.all_gather"(%x) {all_gather_dim = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1x?x2xf32>) -> tensor<?x?x?xf32>
  %2 = "stablehlo.reduce_scatter"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {scatter_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1x?x2xf32>) -> tensor<?x?x?xf32>
  %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %3 = stablehlo.rng %bound, %bound, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi32>) -> tensor<?xf32>
  return %0, %1, %2, %3 : tensor<1x?x2xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?xf32>
}
