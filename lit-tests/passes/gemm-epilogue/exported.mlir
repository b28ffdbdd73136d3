// RUN: hlo-opt %s --passes=gemm-epilogue --fp=strict --validate | FileCheck %s --implicit-check-not=@relu
// RUN: hlo-opt %s -O --passes=gemm-epilogue | FileCheck %s
// RUN: hlo-opt %testdata/kernels/gemm_bias_swish.gpu.mlir --passes=gemm-epilogue | grep '"bias-swish"'
// RUN: hlo-opt %testdata/kernels/gemm_bias_gelu_residual.gpu.mlir --passes=gemm-epilogue | grep '"bias-gelu-tanh"'

!a = tensor<4x3xbf16>
!b = tensor<3x8xbf16>
!t = tensor<4x8xbf16>

// JAX broadcasts a bias in two steps, and calls its relu.
// CHECK-LABEL: @as_call(
// CHECK-NEXT: "hlo.gemm" %arg0, %arg1, %arg2 {{.*}} epilogue = "bias-relu"
// CHECK-NEXT: return
func.func @as_call(%a: !a, %b: !b, %v: tensor<8xbf16>) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %row = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<8xbf16>) -> tensor<1x8xbf16>
  %bias = stablehlo.broadcast_in_dim %row, dims = [0, 1] : (tensor<1x8xbf16>) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = call @relu(%x) : (!t) -> !t
  return %0 : !t
}

func.func private @relu(%x: !t) -> !t {
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<bf16>) -> !t
  %0 = stablehlo.maximum %x, %zeros : !t
  return %0 : !t
}

// The constant is rounded to bf16, and erfc works in f32. The two gelus are closer than that rounding.
// CHECK-LABEL: @through_f32(
// CHECK-NEXT: epilogue = "bias-gelu-erf"
// CHECK-NEXT: return
func.func @through_f32(%a: !a, %b: !b, %v: tensor<8xbf16>) -> !t {
  %half = stablehlo.constant dense<0.5> : !t
  %root = stablehlo.constant dense<-7.070310e-01> : !t
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<8xbf16>) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.multiply %x, %root : !t
  %1 = stablehlo.convert %0 : (!t) -> tensor<4x8xf32>
  %2 = chlo.erfc %1 : tensor<4x8xf32> -> tensor<4x8xf32>
  %3 = stablehlo.convert %2 : (tensor<4x8xf32>) -> !t
  %4 = stablehlo.multiply %half, %x : !t
  %5 = stablehlo.multiply %4, %3 : !t
  return %5 : !t
}

// PyTorch scales the product and the bias by a converted 1, and reshapes before the activation.
// CHECK-LABEL: @addmm(
// CHECK: {alpha = 1.000000e+00 : f64, epilogue = "bias-swish"}
// CHECK-NEXT: return
func.func @addmm(%a: !a, %b: !b, %v: tensor<8xbf16>) -> tensor<2x2x8xbf16> {
  %integer = arith.constant dense<1> : tensor<1xi64>
  %float = stablehlo.convert %integer : (tensor<1xi64>) -> tensor<1xbf16>
  %one = stablehlo.reshape %float : (tensor<1xbf16>) -> tensor<bf16>
  %ones = stablehlo.broadcast_in_dim %one, dims = [] : (tensor<bf16>) -> !t
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %0 = stablehlo.multiply %dot, %ones : !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<8xbf16>) -> !t
  %1 = stablehlo.multiply %bias, %ones : !t
  %2 = stablehlo.add %0, %1 : !t
  %x = stablehlo.reshape %2 : (!t) -> tensor<2x2x8xbf16>
  %3 = stablehlo.logistic %x : tensor<2x2x8xbf16>
  %4 = stablehlo.multiply %x, %3 : tensor<2x2x8xbf16>
  return %4 : tensor<2x2x8xbf16>
}
