// RUN: hlo-run %s --device=interp --input='dense<[1.0e5, 1.5]> : tensor<2xf32>' | FileCheck %s
// RUN: hlo-run %s --device=cpu --no-fallback --input='dense<[1.0e5, 1.5]> : tensor<2xf32>' | FileCheck %s
// RUN: hlo-opt %s --passes=bmm-alpha,gemm-epilogue | %sim hlo-run - --device=cuda --no-fallback \
// RUN:   --input='dense<[1.0e5, 1.5]> : tensor<2xf32>' | FileCheck %s

func.func @main(%x: tensor<2xf32>)
    -> (tensor<f16>, tensor<i32>, tensor<f32>, tensor<1x1xf16>, tensor<1x1xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>) {
  // A product rounds its sum to a narrow result, and not its factors: 100000 is no f16.
  // CHECK: dense<2.006000e+03>
  %small = stablehlo.constant dense<[0.01, 2.0]> : tensor<2xf32>
  %narrow = stablehlo.dot_general %x, %small, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2xf32>) -> tensor<f16>
  %two = stablehlo.constant dense<2.0> : tensor<f16>
  %scaled = stablehlo.multiply %narrow, %two : tensor<f16>
  // CHECK-NEXT: dense<1003>
  %whole = stablehlo.dot_general %x, %small, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2xf32>) -> tensor<i32>
  // CHECK-NEXT: dense<-9.030000e+02>
  %z = stablehlo.complex %small, %x : tensor<2xcomplex<f32>>
  %w = stablehlo.constant dense<[(0.0, 0.009), (0.0, 2.0)]> : tensor<2xcomplex<f32>>
  %real = stablehlo.dot_general %z, %w, contracting_dims = [0] x [0] : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<f32>
  %rounded = stablehlo.round_nearest_even %real : tensor<f32>
  // CHECK-NEXT: dense<1.003000e+03>
  %row = stablehlo.reshape %x : (tensor<2xf32>) -> tensor<1x2xf32>
  %column = stablehlo.reshape %small : (tensor<2xf32>) -> tensor<2x1xf32>
  %filtered = stablehlo.convolution(%row, %column) dim_numbers = [b, f]x[i, o]->[b, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2xf32>, tensor<2x1xf32>) -> tensor<1x1xf16>

  // The operands of a convolution may be two kinds of 8-bit float.
  // CHECK-NEXT: dense<2.437500e+00>
  %last = stablehlo.slice %row [0:1, 1:2] : (tensor<1x2xf32>) -> tensor<1x1xf32>
  %gradient = stablehlo.convert %last : (tensor<1x1xf32>) -> tensor<1x1xf8E5M2>
  %weight = stablehlo.constant dense<1.625> : tensor<1x1xf8E4M3FN>
  %mixed = stablehlo.convolution(%gradient, %weight) dim_numbers = [b, f]x[i, o]->[b, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1xf8E5M2>, tensor<1x1xf8E4M3FN>) -> tensor<1x1xf32>

  // An algorithm that sums in f64 keeps what is left when 100001 squared cancels.
  // CHECK-NEXT: dense<5.000050e+04>
  %offsets = stablehlo.constant dense<[1.0, 99999.5]> : tensor<2xf32>
  %equal = stablehlo.add %x, %offsets : tensor<2xf32>
  %opposite = stablehlo.constant dense<[100001.0, -100000.5]> : tensor<2xf32>
  %rest = stablehlo.dot_general %equal, %opposite, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = f64,
    rhs_precision_type = f64, accumulation_type = f64, lhs_component_count = 1, rhs_component_count = 1,
    num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>

  // The sign of a complex zero has no negative part.
  // CHECK-NEXT: dense<0> : tensor<2xi32>
  %tiny = stablehlo.constant dense<-0.0> : tensor<2xf32>
  %zeros = stablehlo.multiply %x, %tiny : tensor<2xf32>
  %zero = stablehlo.complex %zeros, %zeros : tensor<2xcomplex<f32>>
  %sign = stablehlo.sign %zero : tensor<2xcomplex<f32>>
  %part = stablehlo.imag %sign : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  %bits = stablehlo.bitcast_convert %part : (tensor<2xf32>) -> tensor<2xi32>

  // The nearest f32, which the default `rsqrt` misses.
  // CHECK-NEXT: dense<[995049015, 1062274540]>
  %root = stablehlo.rsqrt %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<2xf32>
  %root_bits = stablehlo.bitcast_convert %root : (tensor<2xf32>) -> tensor<2xi32>
  return %scaled, %whole, %rounded, %filtered, %mixed, %rest, %bits, %root_bits
    : tensor<f16>, tensor<i32>, tensor<f32>, tensor<1x1xf16>, tensor<1x1xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>
}
