// RUN: hlo-opt %s --passes=legalize | FileCheck %s --implicit-check-not=arith. --implicit-check-not=scf. --implicit-check-not=tensor.dim --implicit-check-not=custom_call
// RUN: hlo-opt %s -O | FileCheck %s --check-prefix=KEPT
// RUN: hlo-opt %s --passes=fuse | FileCheck %s --check-prefix=FUSED --implicit-check-not=custom_call
// RUN: hlo-opt %s -O --passes=legalize --validate -o /dev/null

// A scalar becomes a tensor of rank 0, and `index` becomes `i64`.
// CHECK-LABEL: @sizes(%arg0: tensor<?xf32>, %arg1: tensor<i1>) -> tensor<i64>
// CHECK: stablehlo.get_dimension_size %arg0, dim = 0
// CHECK: "stablehlo.if"(%arg1)
// CHECK: stablehlo.multiply
// `-O` keeps the signature and these ops, but for the one that is not used.
// KEPT-LABEL: @sizes(%arg0: tensor<?xf32>, %arg1: i1) -> index
// KEPT: tensor.dim
// KEPT-NOT: arith.addi
// KEPT: scf.if
// FUSED-LABEL: @sizes(%arg0: tensor<?xf32>, %arg1: i1) -> index
func.func @sizes(%x: tensor<?xf32>, %p: i1) -> index {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %unused = arith.addi %size, %size : index
  %0 = scf.if %p -> (index) {
    %square = arith.muli %size, %size : index
    scf.yield %square : index
  } else {
    scf.yield %size : index
  }
  return %0 : index
}

// CHECK-LABEL: @spellings
// CHECK: chlo.erf
// CHECK: chlo.top_k(%{{.*}}, k = 2)
// CHECK: stablehlo.constant dense<0.000000e+00> : tensor<4xf32>
// KEPT-LABEL: @spellings
// KEPT: @mhlo.erf
// FUSED-LABEL: @spellings
// FUSED: chlo.erf
func.func @spellings(%x: tensor<4xf32>) -> (tensor<2xf32>, tensor<4xf32>) {
  %0 = stablehlo.custom_call @mhlo.erf(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1:2 = stablehlo.custom_call @mhlo.topk(%0) {mhlo.attributes = {k = 2 : i64}} : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  %2 = stablehlo.custom_call @AllocateBuffer() : () -> tensor<4xf32>
  return %1#0, %2 : tensor<2xf32>, tensor<4xf32>
}

// A reciprocal would move some quotients below a whole number.
// KEPT-LABEL: @before_a_cast
// KEPT: stablehlo.divide
func.func @before_a_cast(%x: tensor<4xf32>) -> tensor<4xi32> {
  %c = stablehlo.constant dense<41.0> : tensor<4xf32>
  %0 = stablehlo.divide %x, %c : tensor<4xf32>
  %1 = arith.fptosi %0 : tensor<4xf32> to tensor<4xi32>
  return %1 : tensor<4xi32>
}
