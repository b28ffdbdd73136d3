// RUN: hlo-opt %s --passes=gemm-epilogue --fp=strict --validate | FileCheck %s
// RUN: hlo-opt %s --passes=bmm-alpha,gemm-epilogue --validate | FileCheck %s

!a = tensor<2x3xf32>
!b = tensor<3x4xf32>
!v = tensor<4xf32>
!t = tensor<2x4xf32>

// CHECK-LABEL: @before_bias(
// CHECK-NEXT: "hlo.gemm" %arg0, %arg1, %arg2 {composite_attributes = {alpha = 2.500000e-01 : f64, epilogue = "bias"}
// CHECK-NEXT: return
func.func @before_bias(%a: !a, %b: !b, %v: !v) -> !t {
  %four = stablehlo.constant dense<4.0> : !t
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %scaled = stablehlo.divide %dot, %four : !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %sum = stablehlo.add %scaled, %bias : !t
  return %sum : !t
}

// A scale after a bias scales the bias too.
// CHECK-LABEL: @after_bias(
// CHECK-NEXT: {alpha = 6.000000e+00 : f64, beta = 3.000000e+00 : f64, epilogue = "bias-tanh"}
// CHECK-NEXT: return
func.func @after_bias(%a: !a, %b: !b, %v: !v) -> !t {
  %two = stablehlo.constant dense<2.0> : !t
  %three = stablehlo.constant dense<3.0> : !t
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %doubled = stablehlo.multiply %dot, %two : !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %sum = stablehlo.add %doubled, %bias : !t
  %tripled = stablehlo.multiply %sum, %three : !t
  %out = stablehlo.tanh %tripled : !t
  return %out : !t
}

// The first product takes the sum, and the second keeps its bias.
// CHECK-LABEL: @two_products(
// CHECK-NEXT: %[[SECOND:.*]] = stablehlo.composite {{.*}} epilogue = "bias"}
// CHECK-NEXT: "hlo.gemm" %arg0, %arg1, %arg3, %[[SECOND]] {{.*}} epilogue = "bias-add"}
// CHECK-NEXT: return
func.func @two_products(%a: !a, %b: !b, %c: !b, %v: !v) -> !t {
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %first = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %0 = stablehlo.add %first, %bias : !t
  %second = stablehlo.dot_general %a, %c, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %1 = stablehlo.add %second, %bias : !t
  %2 = stablehlo.add %0, %1 : !t
  return %2 : !t
}

// A product does not move into a branch.
// CHECK-LABEL: @sum_in_branch(
// CHECK-NOT: hlo.gemm
// CHECK: {{^}}  }
func.func @sum_in_branch(%a: !a, %b: !b, %y: !t, %p: tensor<i1>) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %0 = "stablehlo.if"(%p) ({
    %sum = stablehlo.add %dot, %y : !t
    stablehlo.return %sum : !t
  }, {
    stablehlo.return %y : !t
  }) : (tensor<i1>) -> !t
  return %0 : !t
}
