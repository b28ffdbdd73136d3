// DEFINE: %{run} = %exits 1 hlo-run %s --device=cpu
// DEFINE: %{pair} = --input='dense<1.0> : tensor<2xf32>'
// RUN: %{run} --entry=constrained %{pair} --input='dense<1.0> : tensor<3xf32>' 2> %t
// RUN: %{run} --entry=asserted --input='dense<false> : tensor<i1>' 2>> %t
// RUN: %{run} --entry=axis %{pair} 2>> %t
// RUN: %{run} --entry=rounding %{pair} 2>> %t
// RUN: %{run} --entry=unknown --random-inputs 2>> %t
// RUN: %{run} --entry=too_many %{pair} 2>> %t
// RUN: %{run} --entry=negative_k %{pair} 2>> %t
// RUN: FileCheck %s < %t

// CHECK: the shapes do not broadcast
func.func @constrained(%x: tensor<?xf32>, %y: tensor<?xf32>) {
  %a = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %0 = shape.cstr_broadcastable %a, %b : tensor<1xindex>, tensor<1xindex>
  return
}

// CHECK: mismatched contracting dimension
func.func @asserted(%p: i1) {
  cf.assert %p, "mismatched contracting dimension"
  return
}

// CHECK: cannot rewrite `tensor.dim` as StableHLO: it asks for axis 1 of 1
func.func @axis(%x: tensor<?xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %x, %c1 : tensor<?xf32>
  return %0 : index
}

// CHECK: it does not round to the nearest even
func.func @rounding(%x: tensor<2xf32>) -> tensor<2xf16> {
  %0 = arith.truncf %x upward : tensor<2xf32> to tensor<2xf16>
  return %0 : tensor<2xf16>
}

// CHECK: cannot rewrite `my.op` as StableHLO: it is an unknown op on f32
func.func @unknown(%x: f32) -> f32 {
  %0 = "my.op"(%x) : (f32) -> f32
  return %0 : f32
}

// CHECK: cannot rewrite `stablehlo.custom_call` as StableHLO
func.func @too_many(%x: tensor<2xf32>) -> tensor<3xf32> {
  %0:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 3 : i64}} : (tensor<2xf32>) -> (tensor<3xf32>, tensor<3xi32>)
  return %0#0 : tensor<3xf32>
}

// CHECK: expects a `k` that is not negative
func.func @negative_k(%x: tensor<2xf32>) -> tensor<?xf32> {
  %k = stablehlo.constant dense<-1> : tensor<i32>
  %0:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<2xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  return %0#0 : tensor<?xf32>
}
