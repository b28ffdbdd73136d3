// RUN: hlo-opt %s | hlo-opt | FileCheck %s

// CHECK: @spaces(%arg0: tensor<2xcomplex<f32>>, %arg1: tuple<tensor<f32>, i32>) attributes {a.map = affine_map <(d0) -> (d0)>, a.value = dense<1> : tensor<2xi32>}
func.func @spaces(%x: tensor <2 x complex <f32>>, %y: tuple <tensor <f32>, i32>) attributes {a.map = affine_map <(d0) -> (d0)>, a.value = dense <1> : tensor <2xi32>} {
  return
}

// Only its own dialect knows whether an attribute has a comment in it.
// CHECK: @slashes(tensor<2x!web.page<a//b>>) attributes {a.set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 <= 4)>, a.url = #web.url<http://host>, b.precision = #stablehlo<precision HIGH>}
func.func private @slashes(tensor<2x!web.page<a//b>>) attributes {a.set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 <= 4)>, a.url = #web.url<http://host>, b.precision = #stablehlo<precision // Not the highest.
  HIGH>}

// CHECK: @hexadecimal(%arg0: tensor<32xf32>, %arg1: tensor<?xf32, #stablehlo.bounds<16>>)
// CHECK-NEXT: stablehlo.slice %arg0 [0:16] {a.channel = #stablehlo.channel_handle<handle = 255, type = 1>}
func.func @hexadecimal(%x: tensor<32xf32>, %y: tensor<?xf32, #stablehlo.bounds<0x10>>) {
  %0 = stablehlo.slice %x [0x0:0x10] {a.channel = #stablehlo.channel_handle<handle = 0xFF, type = 0x1>} : (tensor<32xf32>) -> tensor<16xf32>
  return
}

// CHECK: @functions(%arg0: (i32) -> i32) -> ((i32) -> ((f32) -> ())) {
// CHECK-NEXT: "a.curry"(%arg0) : ((i32) -> i32) -> ((i32) -> ((f32) -> ()))
func.func @functions(%f: (i32) -> (i32)) -> ((i32) -> ((f32) -> ())) {
  %0 = "a.curry"(%f) : ((i32) -> i32) -> ((i32) -> ((f32) -> ()))
  return %0 : (i32) -> ((f32) -> ())
}
