// RUN: hlo-opt %s --split-input-file --emit=plan | FileCheck %s

// A product would compute the exponential again for each tile of its columns, so it is stored.
// CHECK: {{^}}  "launches": 2,
func.func @main(%x: tensor<512x512xf32>, %w: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %0 = stablehlo.exponential %x : tensor<512x512xf32>
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  return %1 : tensor<512x512xf32>
}

// -----

// One tile spans these columns.
// CHECK: {{^}}  "launches": 1,
func.func @main(%x: tensor<512x512xf32>, %w: tensor<512x64xf32>) -> tensor<512x64xf32> {
  %0 = stablehlo.exponential %x : tensor<512x512xf32>
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<512x512xf32>, tensor<512x64xf32>) -> tensor<512x64xf32>
  return %1 : tensor<512x64xf32>
}

// -----

// A cheap op joins a few tiles.
// CHECK: {{^}}  "launches": 1,
func.func @main(%x: tensor<512x512xf32>, %y: tensor<512x512xf32>, %w: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %0 = stablehlo.add %x, %y : tensor<512x512xf32>
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  return %1 : tensor<512x512xf32>
}

// -----

// Many tiles would each read both of its operands.
// CHECK: {{^}}  "launches": 2,
func.func @main(%x: tensor<512x512xf32>, %y: tensor<512x512xf32>, %w: tensor<512x4096xf32>) -> tensor<512x4096xf32> {
  %0 = stablehlo.add %x, %y : tensor<512x512xf32>
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<512x512xf32>, tensor<512x4096xf32>) -> tensor<512x4096xf32>
  return %1 : tensor<512x4096xf32>
}

// -----

// A weight is never stored wide, however many tiles read it.
// CHECK: {{^}}  "launches": 1,
func.func @main(%x: tensor<4096x512xf32>, %w: tensor<512x512xi8>, %scales: tensor<512xf32>) -> tensor<4096x512xf32> {
  %0 = stablehlo.convert %w : (tensor<512x512xi8>) -> tensor<512x512xf32>
  %1 = stablehlo.broadcast_in_dim %scales, dims = [1] : (tensor<512xf32>) -> tensor<512x512xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<512x512xf32>
  %3 = stablehlo.dot_general %x, %2, contracting_dims = [1] x [0] : (tensor<4096x512xf32>, tensor<512x512xf32>) -> tensor<4096x512xf32>
  return %3 : tensor<4096x512xf32>
}
