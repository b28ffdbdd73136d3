// RUN: hlo-opt %s --passes=gemm-epilogue --fp=strict --validate | FileCheck %s
// RUN: hlo-opt %s -O --passes=bmm-alpha,gemm-epilogue,gemm-epilogue --validate | FileCheck %s

// Each epilogue, and then a near miss that gets a shorter name or none.
!a = tensor<8x3xf32>
!b = tensor<3x8xf32>
!v = tensor<8xf32>
!t = tensor<8x8xf32>

// CHECK-LABEL: @alpha(
// CHECK: epilogue = "alpha"
// CHECK-NEXT: return
func.func @alpha(%a: !a, %b: !b) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %c = stablehlo.constant dense<0.5> : !t
  %r = stablehlo.multiply %c, %dot : !t
  return %r : !t
}

// The product is the divisor.
// CHECK-LABEL: @constant_dividend(
// CHECK-NOT: hlo.gemm
// CHECK: return
func.func @constant_dividend(%a: !a, %b: !b) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %c = stablehlo.constant dense<0.5> : !t
  %r = stablehlo.divide %c, %dot : !t
  return %r : !t
}

// CHECK-LABEL: @bias(
// CHECK: epilogue = "bias"
// CHECK-NEXT: return
func.func @bias(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  return %x : !t
}

// A number for each row is a tensor like any other.
// CHECK-LABEL: @bias_along_rows(
// CHECK: epilogue = "add"
func.func @bias_along_rows(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %rows = stablehlo.broadcast_in_dim %v, dims = [0] : (!v) -> !t
  %r = stablehlo.add %dot, %rows : !t
  return %r : !t
}

// CHECK-LABEL: @add(
// CHECK: epilogue = "add"
// CHECK-NEXT: return
func.func @add(%a: !a, %b: !b, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %r = stablehlo.add %y, %dot : !t
  return %r : !t
}

// A difference is no sum.
// CHECK-LABEL: @subtract(
// CHECK-NOT: hlo.gemm
// CHECK: return
func.func @subtract(%a: !a, %b: !b, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %r = stablehlo.subtract %y, %dot : !t
  return %r : !t
}

// CHECK-LABEL: @relu(
// CHECK: epilogue = "bias-relu"
// CHECK-NEXT: return
func.func @relu(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %zero = stablehlo.constant dense<0.0> : !t
  %r = stablehlo.maximum %zero, %x : !t
  return %r : !t
}

// It has a cap.
// CHECK-LABEL: @relu6(
// CHECK: epilogue = "bias"
func.func @relu6(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %zero = stablehlo.constant dense<0.0> : !t
  %six = stablehlo.constant dense<6.0> : !t
  %r = stablehlo.clamp %zero, %x, %six : !t
  return %r : !t
}

// CHECK-LABEL: @tanh(
// CHECK: epilogue = "bias-tanh"
// CHECK-NEXT: return
func.func @tanh(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.tanh %x : !t
  return %r : !t
}

// It has the limits of tanh, and corners.
// CHECK-LABEL: @hard_tanh(
// CHECK: epilogue = "bias"
func.func @hard_tanh(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %low = stablehlo.constant dense<-1.0> : !t
  %high = stablehlo.constant dense<1.0> : !t
  %r = stablehlo.clamp %low, %x, %high : !t
  return %r : !t
}

// CHECK-LABEL: @gelu_erf(
// CHECK: epilogue = "bias-gelu-erf"
// CHECK-NEXT: return
func.func @gelu_erf(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %half = stablehlo.constant dense<0.5> : !t
  %one = stablehlo.constant dense<1.0> : !t
  %root = stablehlo.constant dense<1.41421356> : !t
  %0 = stablehlo.divide %x, %root : !t
  %1 = chlo.erf %0 : !t -> !t
  %2 = stablehlo.add %1, %one : !t
  %3 = stablehlo.multiply %x, %2 : !t
  %r = stablehlo.multiply %3, %half : !t
  return %r : !t
}

// The root of two is off in its third digit.
// CHECK-LABEL: @other_width(
// CHECK: epilogue = "bias"
func.func @other_width(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %half = stablehlo.constant dense<0.5> : !t
  %one = stablehlo.constant dense<1.0> : !t
  %root = stablehlo.constant dense<1.42> : !t
  %0 = stablehlo.divide %x, %root : !t
  %1 = chlo.erf %0 : !t -> !t
  %2 = stablehlo.add %1, %one : !t
  %3 = stablehlo.multiply %x, %2 : !t
  %r = stablehlo.multiply %3, %half : !t
  return %r : !t
}

// CHECK-LABEL: @gelu_tanh(
// CHECK: epilogue = "bias-gelu-tanh"
// CHECK-NEXT: return
func.func @gelu_tanh(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %half = stablehlo.constant dense<0.5> : !t
  %one = stablehlo.constant dense<1.0> : !t
  %cubic = stablehlo.constant dense<0.044715> : !t
  %linear = stablehlo.constant dense<0.797884583> : !t
  %0 = stablehlo.multiply %x, %x : !t
  %1 = stablehlo.multiply %0, %x : !t
  %2 = stablehlo.multiply %cubic, %1 : !t
  %3 = stablehlo.add %x, %2 : !t
  %4 = stablehlo.multiply %linear, %3 : !t
  %5 = stablehlo.tanh %4 : !t
  %6 = stablehlo.add %one, %5 : !t
  %7 = stablehlo.multiply %half, %6 : !t
  %r = stablehlo.multiply %x, %7 : !t
  return %r : !t
}

// The cubic term has another factor.
// CHECK-LABEL: @other_cubic(
// CHECK: epilogue = "bias"
func.func @other_cubic(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %half = stablehlo.constant dense<0.5> : !t
  %one = stablehlo.constant dense<1.0> : !t
  %cubic = stablehlo.constant dense<0.04> : !t
  %linear = stablehlo.constant dense<0.797884583> : !t
  %0 = stablehlo.multiply %x, %x : !t
  %1 = stablehlo.multiply %0, %x : !t
  %2 = stablehlo.multiply %cubic, %1 : !t
  %3 = stablehlo.add %x, %2 : !t
  %4 = stablehlo.multiply %linear, %3 : !t
  %5 = stablehlo.tanh %4 : !t
  %6 = stablehlo.add %one, %5 : !t
  %7 = stablehlo.multiply %half, %6 : !t
  %r = stablehlo.multiply %x, %7 : !t
  return %r : !t
}

// CHECK-LABEL: @sigmoid(
// CHECK: epilogue = "bias-sigmoid"
// CHECK-NEXT: return
func.func @sigmoid(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.logistic %x : !t
  return %r : !t
}

// CHECK-LABEL: @sigmoid_by_exponential(
// CHECK: epilogue = "bias-sigmoid"
// CHECK-NEXT: return
func.func @sigmoid_by_exponential(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %one = stablehlo.constant dense<1.0> : !t
  %0 = stablehlo.negate %x : !t
  %1 = stablehlo.exponential %0 : !t
  %2 = stablehlo.add %one, %1 : !t
  %r = stablehlo.divide %one, %2 : !t
  return %r : !t
}

// CHECK-LABEL: @sigmoid_by_tanh(
// CHECK: epilogue = "bias-sigmoid"
// CHECK-NEXT: return
func.func @sigmoid_by_tanh(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %half = stablehlo.constant dense<0.5> : !t
  %0 = stablehlo.multiply %x, %half : !t
  %1 = stablehlo.tanh %0 : !t
  %2 = stablehlo.multiply %1, %half : !t
  %r = stablehlo.add %2, %half : !t
  return %r : !t
}

// It tends to a half.
// CHECK-LABEL: @other_denominator(
// CHECK: epilogue = "bias"
func.func @other_denominator(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %one = stablehlo.constant dense<1.0> : !t
  %two = stablehlo.constant dense<2.0> : !t
  %0 = stablehlo.negate %x : !t
  %1 = stablehlo.exponential %0 : !t
  %2 = stablehlo.add %two, %1 : !t
  %r = stablehlo.divide %one, %2 : !t
  return %r : !t
}

// CHECK-LABEL: @swish(
// CHECK: epilogue = "bias-swish"
// CHECK-NEXT: return
func.func @swish(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %r = stablehlo.multiply %0, %x : !t
  return %r : !t
}

// The gate has the bias and the other factor does not, so the product has two uses.
// CHECK-LABEL: @gates_bare_product(
// CHECK-NOT: hlo.gemm
// CHECK: return
func.func @gates_bare_product(%a: !a, %b: !b, %v: !v) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %r = stablehlo.multiply %0, %dot : !t
  return %r : !t
}

// CHECK-LABEL: @sigmoid_mul(
// CHECK: epilogue = "bias-sigmoid-mul"
// CHECK-NEXT: return
func.func @sigmoid_mul(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %1 = stablehlo.multiply %y, %0 : !t
  return %1 : !t
}

// The gate has another use.
// CHECK-LABEL: @gate_is_a_result(
// CHECK: epilogue = "bias-sigmoid"
func.func @gate_is_a_result(%a: !a, %b: !b, %v: !v, %y: !t) -> (!t, !t) {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %1 = stablehlo.multiply %y, %0 : !t
  return %1, %0 : !t, !t
}

// CHECK-LABEL: @sigmoid_mul_tanh(
// CHECK: epilogue = "bias-sigmoid-mul-tanh"
// CHECK-NEXT: return
func.func @sigmoid_mul_tanh(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %1 = stablehlo.multiply %y, %0 : !t
  %r = stablehlo.tanh %1 : !t
  return %r : !t
}

// A sine is like tanh only near zero.
// CHECK-LABEL: @sigmoid_mul_sine(
// CHECK: epilogue = "bias-sigmoid-mul"
func.func @sigmoid_mul_sine(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.logistic %x : !t
  %1 = stablehlo.multiply %y, %0 : !t
  %r = stablehlo.sine %1 : !t
  return %r : !t
}

// CHECK-LABEL: @bias_add(
// CHECK: epilogue = "bias-add"
// CHECK-NEXT: return
func.func @bias_add(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.add %x, %y : !t
  return %r : !t
}

// The sum has more than one use.
// CHECK-LABEL: @doubled(
// CHECK: epilogue = "bias"
func.func @doubled(%a: !a, %b: !b, %v: !v) -> (!t, !t) {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.add %x, %x : !t
  return %r, %x : !t, !t
}

// CHECK-LABEL: @add_relu(
// CHECK: epilogue = "bias-add-relu"
// CHECK-NEXT: return
func.func @add_relu(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %zero = stablehlo.constant dense<0.0> : !t
  %0 = stablehlo.add %x, %y : !t
  %r = stablehlo.maximum %0, %zero : !t
  return %r : !t
}

// It leaks.
// CHECK-LABEL: @add_leaky_relu(
// CHECK: epilogue = "bias-add"
func.func @add_leaky_relu(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %leak = stablehlo.constant dense<0.001> : !t
  %0 = stablehlo.add %x, %y : !t
  %1 = stablehlo.multiply %0, %leak : !t
  %r = stablehlo.maximum %0, %1 : !t
  return %r : !t
}

// CHECK-LABEL: @add_add(
// CHECK: epilogue = "bias-add-add"
// CHECK-NEXT: return
func.func @add_add(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.add %x, %y : !t
  %1 = stablehlo.add %z, %0 : !t
  return %1 : !t
}

// The first sum has another use.
// CHECK-LABEL: @first_sum_is_a_result(
// CHECK: epilogue = "bias-add"
func.func @first_sum_is_a_result(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> (!t, !t) {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.add %x, %y : !t
  %1 = stablehlo.add %z, %0 : !t
  return %1, %0 : !t, !t
}

// CHECK-LABEL: @add_add_relu(
// CHECK: epilogue = "bias-add-add-relu"
// CHECK-NEXT: return
func.func @add_add_relu(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %zero = stablehlo.constant dense<0.0> : !t
  %0 = stablehlo.add %x, %y : !t
  %1 = stablehlo.add %z, %0 : !t
  %r = stablehlo.maximum %1, %zero : !t
  return %r : !t
}

// It keeps the negative half.
// CHECK-LABEL: @add_add_minimum(
// CHECK: epilogue = "bias-add-add"
func.func @add_add_minimum(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %zero = stablehlo.constant dense<0.0> : !t
  %0 = stablehlo.add %x, %y : !t
  %1 = stablehlo.add %z, %0 : !t
  %r = stablehlo.minimum %1, %zero : !t
  return %r : !t
}

// CHECK-LABEL: @mul(
// CHECK: epilogue = "bias-mul"
// CHECK-NEXT: return
func.func @mul(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.multiply %x, %y : !t
  return %r : !t
}

// A quotient is no product.
// CHECK-LABEL: @quotient(
// CHECK: epilogue = "bias"
func.func @quotient(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %r = stablehlo.divide %x, %y : !t
  return %r : !t
}

// CHECK-LABEL: @mul_add(
// CHECK: epilogue = "bias-mul-add"
// CHECK-NEXT: return
func.func @mul_add(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.multiply %x, %y : !t
  %r = stablehlo.add %0, %z : !t
  return %r : !t
}

// The steps come in the other order.
// CHECK-LABEL: @add_mul(
// CHECK: epilogue = "bias-add"
func.func @add_mul(%a: !a, %b: !b, %v: !v, %y: !t, %z: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.add %x, %y : !t
  %r = stablehlo.multiply %0, %z : !t
  return %r : !t
}

// CHECK-LABEL: @mul_tanh(
// CHECK: epilogue = "bias-mul-tanh"
// CHECK-NEXT: return
func.func @mul_tanh(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.multiply %x, %y : !t
  %r = stablehlo.tanh %0 : !t
  return %r : !t
}

// The steps come in the other order.
// CHECK-LABEL: @tanh_mul(
// CHECK: epilogue = "bias-tanh"
func.func @tanh_mul(%a: !a, %b: !b, %v: !v, %y: !t) -> !t {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!a, !b) -> !t
  %bias = stablehlo.broadcast_in_dim %v, dims = [1] : (!v) -> !t
  %x = stablehlo.add %dot, %bias : !t
  %0 = stablehlo.tanh %x : !t
  %r = stablehlo.multiply %0, %y : !t
  return %r : !t
}
