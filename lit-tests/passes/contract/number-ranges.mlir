// RUN: hlo-opt %s --passes=contract --fp=fast --validate | FileCheck %s

// A label out of range picks nothing. Its clamped element is -inf, which a product with zero would turn into NaN.
// CHECK-LABEL: @missing_label
// CHECK: stablehlo.gather
// CHECK-NOT: stablehlo.multiply
// CHECK: stablehlo.select
func.func @missing_label(%x: tensor<64x4096xf32>, %l: tensor<64xi32> {hlo.range = [-100, -1]}) -> tensor<64xf32> {
  %i = stablehlo.iota dim = 1 : tensor<64x4096xi32>
  %zi = stablehlo.constant dense<0> : tensor<64x4096xi32>
  %ninf = stablehlo.constant dense<0xFF800000> : tensor<64x4096xf32>
  %pad = stablehlo.compare EQ, %i, %zi : (tensor<64x4096xi32>, tensor<64x4096xi32>) -> tensor<64x4096xi1>
  %m = stablehlo.select %pad, %ninf, %x : tensor<64x4096xi1>, tensor<64x4096xf32>
  %lb = stablehlo.broadcast_in_dim %l, dims = [0] : (tensor<64xi32>) -> tensor<64x4096xi32>
  %oh = stablehlo.compare EQ, %i, %lb : (tensor<64x4096xi32>, tensor<64x4096xi32>) -> tensor<64x4096xi1>
  %zf = stablehlo.constant dense<0.0> : tensor<64x4096xf32>
  %s = stablehlo.select %oh, %m, %zf : tensor<64x4096xi1>, tensor<64x4096xf32>
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.reduce(%s init: %z) applies stablehlo.add across dimensions = [1] : (tensor<64x4096xf32>, tensor<f32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// A count in bf16 stops at 256.
// CHECK-LABEL: @narrow_histogram
// CHECK: stablehlo.scatter
// CHECK: stablehlo.add {{.*}} : tensor<f32>
func.func @narrow_histogram(%l: tensor<4096xi32> {hlo.range = [0, 1]}, %g: tensor<4096x8xbf16> {hlo.range=[1.0,1.0]}) -> tensor<64x8xbf16> {
  %i = stablehlo.iota dim = 1 : tensor<4096x64xi32>
  %lb = stablehlo.broadcast_in_dim %l, dims = [0] : (tensor<4096xi32>) -> tensor<4096x64xi32>
  %oh = stablehlo.compare EQ, %i, %lb : (tensor<4096x64xi32>, tensor<4096x64xi32>) -> tensor<4096x64xi1>
  %f = stablehlo.convert %oh : (tensor<4096x64xi1>) -> tensor<4096x64xbf16>
  %r = stablehlo.dot_general %f, %g, contracting_dims = [0] x [0] : (tensor<4096x64xbf16>, tensor<4096x8xbf16>) -> tensor<64x8xbf16>
  return %r : tensor<64x8xbf16>
}

// Summed before it is scaled, this mean would overflow.
// CHECK-LABEL: @half_mean
// CHECK-NOT: stablehlo.reduce
// CHECK: stablehlo.dot_general
func.func @half_mean(%x: tensor<4096x32xf16> {hlo.range = [20.0, 30.0]}) -> tensor<8x32xf16> {
  %c = stablehlo.constant dense<0.000244140625> : tensor<8x4096xf16>
  %d = stablehlo.dot_general %c, %x, contracting_dims = [1] x [0] : (tensor<8x4096xf16>, tensor<4096x32xf16>) -> tensor<8x32xf16>
  return %d : tensor<8x32xf16>
}
