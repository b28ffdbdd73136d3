module @jit_layers attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1x40x2x16xbf16>, %arg1: tensor<1x40x2x16xbf16>, %arg2: tensor<1x40x2x16xbf16>) -> (tensor<1x40x2x16xbf16> {jax.result_info = "result"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0:4 = stablehlo.while(%iterArg = %arg1, %iterArg_0 = %arg2, %iterArg_1 = %c, %iterArg_2 = %arg0) : tensor<1x40x2x16xbf16>, tensor<1x40x2x16xbf16>, tensor<i32>, tensor<1x40x2x16xbf16>
    cond {
      %c_3 = stablehlo.constant dense<3> : tensor<i32>
      %1 = stablehlo.compare LT, %iterArg_1, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    } do {
      %1 = stablehlo.reshape %iterArg_2 : (tensor<1x40x2x16xbf16>) -> tensor<1x40x2x1x16xbf16>
      %2 = stablehlo.dot_general %1, %iterArg, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x40x2x1x16xbf16>, tensor<1x40x2x16xbf16>) -> tensor<1x2x40x1x40xf32>
      %cst = stablehlo.constant dense<2.500000e-01> : tensor<f32>
      %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x2x40x1x40xf32>
      %4 = stablehlo.multiply %2, %3 : tensor<1x2x40x1x40xf32>
      %c_3 = stablehlo.constant dense<true> : tensor<i1>
      %5 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i1>) -> tensor<1x2x40x40xi1>
      %c_4 = stablehlo.constant dense<true> : tensor<i1>
      %6 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i1>) -> tensor<40x40xi1>
      %7 = func.call @tril(%6) : (tensor<40x40xi1>) -> tensor<40x40xi1>
      %8 = stablehlo.broadcast_in_dim %7, dims = [2, 3] : (tensor<40x40xi1>) -> tensor<1x1x40x40xi1>
      %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3] : (tensor<1x1x40x40xi1>) -> tensor<1x2x40x40xi1>
      %10 = stablehlo.and %5, %9 : tensor<1x2x40x40xi1>
      %cst_5 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
      %11 = func.call @_where(%10, %4, %cst_5) : (tensor<1x2x40x40xi1>, tensor<1x2x40x1x40xf32>, tensor<f32>) -> tensor<1x1x2x40x40xf32>
      %cst_6 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %12 = stablehlo.reduce(%11 init: %cst_6) applies stablehlo.maximum across dimensions = [4] : (tensor<1x1x2x40x40xf32>, tensor<f32>) -> tensor<1x1x2x40xf32>
      %cst_7 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %13 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<1x1x2x40xf32>
      %14 = stablehlo.maximum %13, %12 : tensor<1x1x2x40xf32>
      %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3] : (tensor<1x1x2x40xf32>) -> tensor<1x1x2x40x1xf32>
      %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3, 4] : (tensor<1x1x2x40x1xf32>) -> tensor<1x1x2x40x40xf32>
      %17 = stablehlo.subtract %11, %16 : tensor<1x1x2x40x40xf32>
      %18 = stablehlo.exponential %17 : tensor<1x1x2x40x40xf32>
      %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %19 = stablehlo.reduce(%18 init: %cst_8) applies stablehlo.add across dimensions = [4] : (tensor<1x1x2x40x40xf32>, tensor<f32>) -> tensor<1x1x2x40xf32>
      %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2, 3] : (tensor<1x1x2x40xf32>) -> tensor<1x1x2x40x1xf32>
      %21 = stablehlo.broadcast_in_dim %20, dims = [0, 1, 2, 3, 4] : (tensor<1x1x2x40x1xf32>) -> tensor<1x1x2x40x40xf32>
      %22 = stablehlo.divide %18, %21 : tensor<1x1x2x40x40xf32>
      %23 = stablehlo.convert %22 : (tensor<1x1x2x40x40xf32>) -> tensor<1x1x2x40x40xbf16>
      %24 = stablehlo.dot_general %iterArg_0, %23, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<1x40x2x16xbf16>, tensor<1x1x2x40x40xbf16>) -> tensor<1x2x16x1x40xbf16>
      %25 = stablehlo.transpose %24, dims = [3, 0, 4, 1, 2] : (tensor<1x2x16x1x40xbf16>) -> tensor<1x1x40x2x16xbf16>
      %26 = stablehlo.transpose %25, dims = [1, 2, 3, 0, 4] : (tensor<1x1x40x2x16xbf16>) -> tensor<1x40x2x1x16xbf16>
      %27 = stablehlo.reshape %26 : (tensor<1x40x2x1x16xbf16>) -> tensor<1x40x2x16xbf16>
      %c_9 = stablehlo.constant dense<1> : tensor<i32>
      %28 = stablehlo.add %iterArg_1, %c_9 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_0, %28, %27 : tensor<1x40x2x16xbf16>, tensor<1x40x2x16xbf16>, tensor<i32>, tensor<1x40x2x16xbf16>
    }
    return %0#3 : tensor<1x40x2x16xbf16>
  }
  func.func private @tril(%arg0: tensor<40x40xi1>) -> tensor<40x40xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<40x40xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<40x40xi32>
    %2 = stablehlo.add %0, %1 : tensor<40x40xi32>
    %3 = stablehlo.iota dim = 1 : tensor<40x40xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<40x40xi32>, tensor<40x40xi32>) -> tensor<40x40xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<40x40xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<40x40xi1>, tensor<40x40xi1>
    return %6 : tensor<40x40xi1>
  }
  func.func private @_where(%arg0: tensor<1x2x40x40xi1>, %arg1: tensor<1x2x40x1x40xf32>, %arg2: tensor<f32>) -> tensor<1x1x2x40x40xf32> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<1x2x40x40xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<1x2x40x40xi1>) -> tensor<1x1x2x40x40xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<1x2x40x40xf32>) -> tensor<1x1x2x40x40xf32>
    %3 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<1x2x40x1x40xf32>) -> tensor<1x1x2x40x40xf32>
    %4 = stablehlo.select %1, %3, %2 : tensor<1x1x2x40x40xi1>, tensor<1x1x2x40x40xf32>
    return %4 : tensor<1x1x2x40x40xf32>
  }
}
