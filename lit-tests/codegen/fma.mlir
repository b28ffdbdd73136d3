// RUN: hlo-opt %s --passes=fuse | sed 's/"hlo.fusion"/"any.op"/' | hlo-opt --passes='inline{composites=true}' | FileCheck %s
// RUN: hlo-opt %s --passes=fuse --fp=strict | FileCheck %s --check-prefix=STRICT
// STRICT-NOT: stablehlo.fma

// CHECK-LABEL: func.func @one_product(
// CHECK: stablehlo.negate
// CHECK: stablehlo.fma
func.func @one_product(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.multiply %a, %b : tensor<4xf32>
  %out = stablehlo.subtract %c, %0 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// They must cancel where they are equal, however the second is reached.
// CHECK-LABEL: func.func @two_products(
// CHECK-NOT: stablehlo.fma
func.func @two_products(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.multiply %a, %a : tensor<4xf32>
  %1 = stablehlo.multiply %b, %b : tensor<4xf32>
  %out = stablehlo.subtract %0, %1 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @moved_product(
// CHECK-NOT: stablehlo.fma
func.func @moved_product(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.multiply %a, %a : tensor<4xf32>
  %1 = stablehlo.multiply %b, %b : tensor<4xf32>
  %2 = stablehlo.reverse %1, dims = [0] : tensor<4xf32>
  %3 = stablehlo.negate %2 : tensor<4xf32>
  %out = stablehlo.add %0, %3 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @shared_product(
// CHECK-NOT: stablehlo.fma
func.func @shared_product(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.multiply %a, %b : tensor<4xf32>
  %1 = stablehlo.add %0, %c : tensor<4xf32>
  %out = stablehlo.maximum %0, %1 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @before_floor(
// CHECK-NOT: stablehlo.fma
func.func @before_floor(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.multiply %a, %b : tensor<4xf32>
  %1 = stablehlo.add %0, %c : tensor<4xf32>
  %2 = stablehlo.tanh %1 : tensor<4xf32>
  %out = stablehlo.floor %2 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @before_integer(
// CHECK-NOT: stablehlo.fma
func.func @before_integer(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xi32> {
  %0 = stablehlo.multiply %a, %b : tensor<4xf32>
  %1 = stablehlo.add %0, %c : tensor<4xf32>
  %out = stablehlo.convert %1 : (tensor<4xf32>) -> tensor<4xi32>
  return %out : tensor<4xi32>
}
