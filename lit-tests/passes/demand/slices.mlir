// RUN: hlo-opt %s -O --fp=strict --validate | FileCheck %s

// The last row goes through the bias, the function and the product.
// CHECK-LABEL: @last_row
// CHECK: stablehlo.slice %arg0 [63:64, 0:48]
// CHECK: stablehlo.dot_general {{.*}} -> tensor<1x80xf32>
// CHECK: stablehlo.tanh {{.*}} : tensor<{{(1x)?}}80xf32>
func.func @last_row(%x: tensor<64x48xf32>, %w: tensor<48x80xf32>, %b: tensor<80xf32>) -> tensor<1x80xf32> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x48xf32>, tensor<48x80xf32>) -> tensor<64x80xf32>
  %1 = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<80xf32>) -> tensor<64x80xf32>
  %2 = stablehlo.add %0, %1 : tensor<64x80xf32>
  %3 = stablehlo.tanh %2 : tensor<64x80xf32>
  %4 = stablehlo.slice %3 [63:64, 0:80] : (tensor<64x80xf32>) -> tensor<1x80xf32>
  return %4 : tensor<1x80xf32>
}

// Two readers share one product of the first and the last row.
// CHECK-LABEL: @both_ends
// CHECK: stablehlo.slice %arg0 [0:64:63, 0:48]
// CHECK: stablehlo.dot_general {{.*}} -> tensor<2x80xf32>
// CHECK-NOT: stablehlo.dot_general
func.func @both_ends(%x: tensor<64x48xf32>, %w: tensor<48x80xf32>) -> (tensor<1x80xf32>, tensor<1x80xf32>) {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x48xf32>, tensor<48x80xf32>) -> tensor<64x80xf32>
  %1 = stablehlo.slice %0 [0:1, 0:80] : (tensor<64x80xf32>) -> tensor<1x80xf32>
  %2 = stablehlo.slice %0 [63:64, 0:80] : (tensor<64x80xf32>) -> tensor<1x80xf32>
  return %1, %2 : tensor<1x80xf32>, tensor<1x80xf32>
}

// Copying half of the weights would cost more than multiplying by all of them.
// CHECK-LABEL: @half_of_a_matrix_vector_product
// CHECK-NEXT: stablehlo.dot_general %arg0, %arg1
func.func @half_of_a_matrix_vector_product(%x: tensor<96xf32>, %w: tensor<96x80xf32>) -> tensor<40xf32> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [0] x [0] : (tensor<96xf32>, tensor<96x80xf32>) -> tensor<80xf32>
  %1 = stablehlo.slice %0 [0:40] : (tensor<80xf32>) -> tensor<40xf32>
  return %1 : tensor<40xf32>
}
