module @jit_unet_loss attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3x3x1x4xf32>, %arg1: tensor<7xf32>, %arg2: tensor<3x3x2x4xf32>, %arg3: tensor<2x2x4x3xf32>, %arg4: tensor<2x6x6x2xf32>, %arg5: tensor<2x6x6xi1>) -> (tensor<f32> {jax.result_info = "result[0]"}, tensor<3x3x1x4xf32> {jax.result_info = "result[1]['depthwise']"}, tensor<7xf32> {jax.result_info = "result[1]['head']"}, tensor<3x3x2x4xf32> {jax.result_info = "result[1]['stem']"}, tensor<2x2x4x3xf32> {jax.result_info = "result[1]['up']"}) {
    %0 = stablehlo.convolution(%arg4, %arg2) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x6x6x2xf32>, tensor<3x3x2x4xf32>) -> tensor<2x6x6x4xf32>
    %1:7 = call @standardize(%0) : (tensor<2x6x6x4xf32>) -> (tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x6x6x4xf32>)
    %2:3 = call @silu(%1#0) : (tensor<2x6x6x4xf32>) -> (tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>)
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
    %4 = "stablehlo.reduce_window"(%2#0, %3) <{base_dilations = array<i64: 1, 1, 1, 1>, padding = dense<0> : tensor<4x2xi64>, window_dilations = array<i64: 1, 1, 1, 1>, window_dimensions = array<i64: 1, 2, 2, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
    ^bb0(%arg6: tensor<f32>, %arg7: tensor<f32>):
      %66 = stablehlo.maximum %arg6, %arg7 : tensor<f32>
      stablehlo.return %66 : tensor<f32>
    }) : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x3x3x4xf32>
    %5 = stablehlo.convolution(%4, %arg0) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[2, 2], [2, 2]], lhs_dilate = [1, 1], rhs_dilate = [2, 2], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 4 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x3x3x4xf32>, tensor<3x3x1x4xf32>) -> tensor<2x3x3x4xf32>
    %6 = call @relu6(%5) : (tensor<2x3x3x4xf32>) -> tensor<2x3x3x4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x3x3x4xf32>
    %8 = stablehlo.compare GT, %5, %7, FLOAT : (tensor<2x3x3x4xf32>, tensor<2x3x3x4xf32>) -> tensor<2x3x3x4xi1>
    %cst_1 = stablehlo.constant dense<6.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x3x3x4xf32>
    %10 = stablehlo.compare LT, %5, %9, FLOAT : (tensor<2x3x3x4xf32>, tensor<2x3x3x4xf32>) -> tensor<2x3x3x4xi1>
    %11 = stablehlo.and %8, %10 : tensor<2x3x3x4xi1>
    %12 = stablehlo.convolution(%6, %arg3) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [2, 2], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x3x3x4xf32>, tensor<2x2x4x3xf32>) -> tensor<2x6x6x3xf32>
    %13 = stablehlo.concatenate %2#0, %12, dim = 3 : (tensor<2x6x6x4xf32>, tensor<2x6x6x3xf32>) -> tensor<2x6x6x7xf32>
    %14 = stablehlo.dot_general %13, %arg1, contracting_dims = [3] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x6x6x7xf32>, tensor<7xf32>) -> tensor<2x6x6xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<2x6x6xf32>
    %16 = stablehlo.negate %14 : tensor<2x6x6xf32>
    %17 = stablehlo.exponential %16 : tensor<2x6x6xf32>
    %18 = stablehlo.add %15, %17 : tensor<2x6x6xf32>
    %19 = stablehlo.divide %15, %18 : tensor<2x6x6xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<2x6x6xf32>
    %21 = stablehlo.subtract %20, %19 : tensor<2x6x6xf32>
    %22 = stablehlo.multiply %19, %21 : tensor<2x6x6xf32>
    %23 = stablehlo.convert %arg5 : (tensor<2x6x6xi1>) -> tensor<2x6x6xf32>
    %24 = stablehlo.multiply %19, %23 : tensor<2x6x6xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %25 = stablehlo.reduce(%24 init: %cst_4) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x6x6xf32>, tensor<f32>) -> tensor<f32>
    %cst_5 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %26 = stablehlo.multiply %cst_5, %25 : tensor<f32>
    %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %27 = stablehlo.reduce(%19 init: %cst_6) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x6x6xf32>, tensor<f32>) -> tensor<f32>
    %28 = stablehlo.convert %arg5 : (tensor<2x6x6xi1>) -> tensor<2x6x6xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %29 = stablehlo.reduce(%28 init: %c) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x6x6xi32>, tensor<i32>) -> tensor<i32>
    %30 = stablehlo.convert %29 : (tensor<i32>) -> tensor<f32>
    %31 = stablehlo.add %27, %30 : tensor<f32>
    %32 = stablehlo.divide %26, %31 : tensor<f32>
    %cst_7 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %33 = stablehlo.subtract %cst_7, %32 : tensor<f32>
    %cst_8 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %34 = stablehlo.negate %cst_8 : tensor<f32>
    %35 = stablehlo.divide %34, %31 : tensor<f32>
    %36 = stablehlo.negate %35 : tensor<f32>
    %37 = stablehlo.multiply %32, %36 : tensor<f32>
    %38 = stablehlo.broadcast_in_dim %37, dims = [] : (tensor<f32>) -> tensor<2x6x6xf32>
    %cst_9 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %39 = stablehlo.multiply %cst_9, %35 : tensor<f32>
    %40 = stablehlo.broadcast_in_dim %39, dims = [] : (tensor<f32>) -> tensor<2x6x6xf32>
    %41 = stablehlo.multiply %40, %23 : tensor<2x6x6xf32>
    %42 = stablehlo.add %38, %41 : tensor<2x6x6xf32>
    %43 = stablehlo.multiply %42, %22 : tensor<2x6x6xf32>
    %44 = stablehlo.dot_general %43, %13, contracting_dims = [0, 1, 2] x [0, 1, 2], precision = [DEFAULT, DEFAULT] : (tensor<2x6x6xf32>, tensor<2x6x6x7xf32>) -> tensor<7xf32>
    %45 = stablehlo.dot_general %43, %arg1, contracting_dims = [] x [], precision = [DEFAULT, DEFAULT] : (tensor<2x6x6xf32>, tensor<7xf32>) -> tensor<2x6x6x7xf32>
    %46 = stablehlo.slice %45 [0:2, 0:6, 0:6, 0:4] : (tensor<2x6x6x7xf32>) -> tensor<2x6x6x4xf32>
    %47 = stablehlo.slice %45 [0:2, 0:6, 0:6, 4:7] : (tensor<2x6x6x7xf32>) -> tensor<2x6x6x3xf32>
    %48 = stablehlo.convolution(%6, %47) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [2, 2], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x3x3x4xf32>, tensor<2x6x6x3xf32>) -> tensor<2x2x4x3xf32>
    %49 = stablehlo.reverse %arg3, dims = [0, 1] : tensor<2x2x4x3xf32>
    %50 = stablehlo.convolution(%47, %49) dim_numbers = [b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[0, 0], [0, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x6x6x3xf32>, tensor<2x2x4x3xf32>) -> tensor<2x3x3x4xf32>
    %cst_10 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %51 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<2x3x3x4xf32>
    %52 = stablehlo.select %11, %50, %51 : tensor<2x3x3x4xi1>, tensor<2x3x3x4xf32>
    %53 = stablehlo.convolution(%4, %52) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [2, 2], pad = [[2, 2], [2, 2]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 4 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x3x3x4xf32>, tensor<2x3x3x4xf32>) -> tensor<3x3x1x4xf32>
    %54 = stablehlo.reshape %arg0 : (tensor<3x3x1x4xf32>) -> tensor<3x3x1x4x1xf32>
    %55 = stablehlo.transpose %54, dims = [0, 1, 3, 2, 4] : (tensor<3x3x1x4x1xf32>) -> tensor<3x3x4x1x1xf32>
    %56 = stablehlo.reshape %55 : (tensor<3x3x4x1x1xf32>) -> tensor<3x3x4x1xf32>
    %57 = stablehlo.reverse %56, dims = [0, 1] : tensor<3x3x4x1xf32>
    %58 = stablehlo.convolution(%52, %57) dim_numbers = [b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[2, 2], [2, 2]], lhs_dilate = [1, 1], rhs_dilate = [2, 2], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 4 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x3x3x4xf32>, tensor<3x3x4x1xf32>) -> tensor<2x3x3x4xf32>
    %cst_11 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %59 = stablehlo.pad %2#0, %cst_11, low = [0, 0, 0, 0], high = [0, 0, 0, 0], interior = [0, 0, 0, 0] : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x6x6x4xf32>
    %cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %60 = "stablehlo.select_and_scatter"(%59, %58, %cst_12) <{padding = dense<0> : tensor<4x2xi64>, window_dimensions = array<i64: 1, 2, 2, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
    ^bb0(%arg6: tensor<f32>, %arg7: tensor<f32>):
      %66 = stablehlo.compare GE, %arg6, %arg7, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %66 : tensor<i1>
    }, {
    ^bb0(%arg6: tensor<f32>, %arg7: tensor<f32>):
      %66 = stablehlo.add %arg6, %arg7 : tensor<f32>
      stablehlo.return %66 : tensor<f32>
    }) : (tensor<2x6x6x4xf32>, tensor<2x3x3x4xf32>, tensor<f32>) -> tensor<2x6x6x4xf32>
    %61 = stablehlo.slice %60 [0:2, 0:6, 0:6, 0:4] : (tensor<2x6x6x4xf32>) -> tensor<2x6x6x4xf32>
    %62 = stablehlo.add %46, %61 : tensor<2x6x6x4xf32>
    %63 = call @silu_0(%2#1, %2#2, %1#0, %62) : (tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>) -> tensor<2x6x6x4xf32>
    %64 = call @standardize_1(%1#1, %1#2, %1#3, %1#4, %1#5, %1#6, %63) : (tensor<2x6x6x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>) -> tensor<2x6x6x4xf32>
    %65 = stablehlo.convolution(%arg4, %64) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x6x6x2xf32>, tensor<2x6x6x4xf32>) -> tensor<3x3x2x4xf32>
    return %33, %53, %44, %65, %48 : tensor<f32>, tensor<3x3x1x4xf32>, tensor<7xf32>, tensor<3x3x2x4xf32>, tensor<2x2x4x3xf32>
  }
  func.func private @standardize(%arg0: tensor<2x6x6x4xf32>) -> (tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x6x6x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 3] : (tensor<2x4xf32>) -> tensor<2x1x1x4xf32>
    %cst_0 = stablehlo.constant dense<3.600000e+01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<2x1x1x4xf32>
    %4 = chlo.square %arg0 : tensor<2x6x6x4xf32> -> tensor<2x6x6x4xf32>
    %cst_1 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x6x6x4xf32>
    %6 = stablehlo.multiply %5, %arg0 : tensor<2x6x6x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%4 init: %cst_2) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 3] : (tensor<2x4xf32>) -> tensor<2x1x1x4xf32>
    %cst_3 = stablehlo.constant dense<3.600000e+01> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %10 = stablehlo.divide %8, %9 : tensor<2x1x1x4xf32>
    %11 = chlo.square %3 : tensor<2x1x1x4xf32> -> tensor<2x1x1x4xf32>
    %cst_4 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %13 = stablehlo.multiply %12, %3 : tensor<2x1x1x4xf32>
    %14 = stablehlo.subtract %10, %11 : tensor<2x1x1x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %15:2 = call @clip(%14, %c) : (tensor<2x1x1x4xf32>, tensor<i32>) -> (tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>)
    %16 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2, 3] : (tensor<2x1x1x4xf32>) -> tensor<2x6x6x4xf32>
    %17 = stablehlo.subtract %arg0, %16 : tensor<2x6x6x4xf32>
    %cst_5 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %18 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %19 = stablehlo.add %15#0, %18 : tensor<2x1x1x4xf32>
    %20 = stablehlo.rsqrt %19 : tensor<2x1x1x4xf32>
    %21 = stablehlo.divide %20, %19 : tensor<2x1x1x4xf32>
    %cst_6 = stablehlo.constant dense<-5.000000e-01> : tensor<f32>
    %22 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %23 = stablehlo.multiply %22, %21 : tensor<2x1x1x4xf32>
    %24 = stablehlo.broadcast_in_dim %20, dims = [0, 1, 2, 3] : (tensor<2x1x1x4xf32>) -> tensor<2x6x6x4xf32>
    %25 = stablehlo.multiply %17, %24 : tensor<2x6x6x4xf32>
    return %25, %6, %13, %15#1, %23, %20, %17 : tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>, tensor<2x6x6x4xf32>
  }
  func.func private @clip(%arg0: tensor<2x1x1x4xf32>, %arg1: tensor<i32>) -> (tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>) {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<2x1x1x4xf32>
    %3 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %4 = stablehlo.compare GT, %arg0, %3, FLOAT : (tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>) -> tensor<2x1x1x4xi1>
    %5 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %6 = stablehlo.compare EQ, %arg0, %5, FLOAT : (tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>) -> tensor<2x1x1x4xi1>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %cst_1 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %10 = stablehlo.select %6, %9, %8 : tensor<2x1x1x4xi1>, tensor<2x1x1x4xf32>
    %11 = stablehlo.select %4, %7, %10 : tensor<2x1x1x4xi1>, tensor<2x1x1x4xf32>
    return %2, %11 : tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>
  }
  func.func private @silu(%arg0: tensor<2x6x6x4xf32>) -> (tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>) {
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x6x6x4xf32>
    %1 = stablehlo.negate %arg0 : tensor<2x6x6x4xf32>
    %2 = stablehlo.exponential %1 : tensor<2x6x6x4xf32>
    %3 = stablehlo.add %0, %2 : tensor<2x6x6x4xf32>
    %4 = stablehlo.divide %0, %3 : tensor<2x6x6x4xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x6x6x4xf32>
    %6 = stablehlo.subtract %5, %4 : tensor<2x6x6x4xf32>
    %7 = stablehlo.multiply %4, %6 : tensor<2x6x6x4xf32>
    %8 = stablehlo.multiply %arg0, %4 : tensor<2x6x6x4xf32>
    return %8, %7, %4 : tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>, tensor<2x6x6x4xf32>
  }
  func.func private @relu6(%arg0: tensor<2x3x3x4xf32>) -> tensor<2x3x3x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x3x3x4xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<2x3x3x4xf32>
    %cst_0 = stablehlo.constant dense<6.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x3x3x4xf32>
    %3 = stablehlo.minimum %1, %2 : tensor<2x3x3x4xf32>
    return %3 : tensor<2x3x3x4xf32>
  }
  func.func private @silu_0(%arg0: tensor<2x6x6x4xf32>, %arg1: tensor<2x6x6x4xf32>, %arg2: tensor<2x6x6x4xf32>, %arg3: tensor<2x6x6x4xf32>) -> tensor<2x6x6x4xf32> {
    %0 = stablehlo.multiply %arg2, %arg3 : tensor<2x6x6x4xf32>
    %1 = stablehlo.multiply %arg3, %arg1 : tensor<2x6x6x4xf32>
    %2 = stablehlo.multiply %0, %arg0 : tensor<2x6x6x4xf32>
    %3 = stablehlo.add %1, %2 : tensor<2x6x6x4xf32>
    return %3 : tensor<2x6x6x4xf32>
  }
  func.func private @standardize_1(%arg0: tensor<2x6x6x4xf32>, %arg1: tensor<2x1x1x4xf32>, %arg2: tensor<2x1x1x4xf32>, %arg3: tensor<2x1x1x4xf32>, %arg4: tensor<2x1x1x4xf32>, %arg5: tensor<2x6x6x4xf32>, %arg6: tensor<2x6x6x4xf32>) -> tensor<2x6x6x4xf32> {
    %0 = stablehlo.multiply %arg5, %arg6 : tensor<2x6x6x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %2 = stablehlo.reshape %1 : (tensor<2x4xf32>) -> tensor<2x1x1x4xf32>
    %3 = stablehlo.broadcast_in_dim %arg4, dims = [0, 1, 2, 3] : (tensor<2x1x1x4xf32>) -> tensor<2x6x6x4xf32>
    %4 = stablehlo.multiply %arg6, %3 : tensor<2x6x6x4xf32>
    %5 = stablehlo.multiply %2, %arg3 : tensor<2x1x1x4xf32>
    %6 = stablehlo.negate %4 : tensor<2x6x6x4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_0) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x6x6x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %8 = stablehlo.reshape %7 : (tensor<2x4xf32>) -> tensor<2x1x1x4xf32>
    %9 = call @clip_2(%arg2, %5) : (tensor<2x1x1x4xf32>, tensor<2x1x1x4xf32>) -> tensor<2x1x1x4xf32>
    %10 = stablehlo.negate %9 : tensor<2x1x1x4xf32>
    %11 = stablehlo.multiply %10, %arg1 : tensor<2x1x1x4xf32>
    %12 = stablehlo.add %8, %11 : tensor<2x1x1x4xf32>
    %cst_1 = stablehlo.constant dense<3.600000e+01> : tensor<f32>
    %13 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %14 = stablehlo.divide %9, %13 : tensor<2x1x1x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %15 = stablehlo.reduce(%14 init: %cst_2) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x1x1x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 3] : (tensor<2x4xf32>) -> tensor<2x6x6x4xf32>
    %17 = stablehlo.multiply %16, %arg0 : tensor<2x6x6x4xf32>
    %18 = stablehlo.add %4, %17 : tensor<2x6x6x4xf32>
    %cst_3 = stablehlo.constant dense<3.600000e+01> : tensor<f32>
    %19 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<2x1x1x4xf32>
    %20 = stablehlo.divide %12, %19 : tensor<2x1x1x4xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %21 = stablehlo.reduce(%20 init: %cst_4) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x1x1x4xf32>, tensor<f32>) -> tensor<2x4xf32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [0, 3] : (tensor<2x4xf32>) -> tensor<2x6x6x4xf32>
    %23 = stablehlo.add %18, %22 : tensor<2x6x6x4xf32>
    return %23 : tensor<2x6x6x4xf32>
  }
  func.func private @clip_2(%arg0: tensor<2x1x1x4xf32>, %arg1: tensor<2x1x1x4xf32>) -> tensor<2x1x1x4xf32> {
    %0 = stablehlo.multiply %arg1, %arg0 : tensor<2x1x1x4xf32>
    return %0 : tensor<2x1x1x4xf32>
  }
}
