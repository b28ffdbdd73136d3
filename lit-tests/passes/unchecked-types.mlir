// RUN: hlo-opt %s -O --passes=annotate-ranges,fuse --verify-each | FileCheck %s

// Upstream lets these ops be written with types that it does not check, and they pass through.

// CHECK-LABEL: @unranked
// CHECK: chlo.top_k(%arg0, k = 8)
// CHECK: chlo.broadcast_add %arg0, %arg0
func.func @unranked(%x: tensor<*xf32>) -> (tensor<*xi32>, tensor<2xf32>) {
  %0:2 = chlo.top_k(%x, k = 8) : tensor<*xf32> -> (tensor<*xf32>, tensor<*xi32>)
  %1 = chlo.broadcast_add %x, %x : (tensor<*xf32>, tensor<*xf32>) -> tensor<2xf32>
  return %0#1, %1 : tensor<*xi32>, tensor<2xf32>
}

// CHECK-LABEL: @shifted_floats
// CHECK: chlo.broadcast_shift_left %arg0, %arg0
func.func @shifted_floats(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = chlo.broadcast_shift_left %x, %x : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}

// The short form of a constant would lose the type of its result.
// CHECK-LABEL: @unread_literal
// CHECK: "stablehlo.constant"() <{value = dense<[-2, 4]> : tensor<2xi62>}> : () -> tensor<2xi64>
// CHECK: "arith.constant"() <{value = dense<[-2, 4]> : tensor<2xi62>}> : () -> tensor<2xi64>
func.func @unread_literal() -> (tensor<2xi64>, tensor<2xi64>) {
  %0 = "stablehlo.constant"() <{value = dense<[-2, 4]> : tensor<2xi62>}> : () -> tensor<2xi64>
  %1 = "arith.constant"() <{value = dense<[-2, 4]> : tensor<2xi62>}> : () -> tensor<2xi64>
  return %0, %1 : tensor<2xi64>, tensor<2xi64>
}
