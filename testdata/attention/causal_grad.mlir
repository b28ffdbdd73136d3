module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1x200x2x32xbf16>, %arg1: tensor<1x200x2x32xbf16>, %arg2: tensor<1x200x2x32xbf16>) -> (tensor<1x200x2x32xbf16> {jax.result_info = "result[0]"}, tensor<1x200x2x32xbf16> {jax.result_info = "result[1]"}, tensor<1x200x2x32xbf16> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.reshape %arg0 : (tensor<1x200x2x32xbf16>) -> tensor<1x200x2x1x32xbf16>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x200x2x1x32xbf16>, tensor<1x200x2x32xbf16>) -> tensor<1x2x200x1x200xf32>
    %cst = stablehlo.constant dense<0.176776692> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x2x200x1x200xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<1x2x200x1x200xf32>
    %c = stablehlo.constant dense<true> : tensor<i1>
    %4 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<1x2x200x200xi1>
    %c_0 = stablehlo.constant dense<true> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<200x200xi1>
    %6 = call @tril(%5) : (tensor<200x200xi1>) -> tensor<200x200xi1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [2, 3] : (tensor<200x200xi1>) -> tensor<1x1x200x200xi1>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<1x1x200x200xi1>) -> tensor<1x2x200x200xi1>
    %9 = stablehlo.and %4, %8 : tensor<1x2x200x200xi1>
    %cst_1 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %10:2 = call @_where(%9, %3, %cst_1) : (tensor<1x2x200x200xi1>, tensor<1x2x200x1x200xf32>, tensor<f32>) -> (tensor<1x1x2x200x200xf32>, tensor<1x1x2x200x200xi1>)
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %11 = stablehlo.reduce(%10#0 init: %cst_2) applies stablehlo.maximum across dimensions = [4] : (tensor<1x1x2x200x200xf32>, tensor<f32>) -> tensor<1x1x2x200xf32>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<1x1x2x200xf32>
    %13 = stablehlo.maximum %12, %11 : tensor<1x1x2x200xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<1x1x2x200xf32>) -> tensor<1x1x2x200x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3, 4] : (tensor<1x1x2x200x1xf32>) -> tensor<1x1x2x200x200xf32>
    %16 = stablehlo.subtract %10#0, %15 : tensor<1x1x2x200x200xf32>
    %17 = stablehlo.exponential %16 : tensor<1x1x2x200x200xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %18 = stablehlo.reduce(%17 init: %cst_4) applies stablehlo.add across dimensions = [4] : (tensor<1x1x2x200x200xf32>, tensor<f32>) -> tensor<1x1x2x200xf32>
    %19 = stablehlo.broadcast_in_dim %18, dims = [0, 1, 2, 3] : (tensor<1x1x2x200xf32>) -> tensor<1x1x2x200x1xf32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2, 3, 4] : (tensor<1x1x2x200x1xf32>) -> tensor<1x1x2x200x200xf32>
    %21 = stablehlo.divide %17, %20 : tensor<1x1x2x200x200xf32>
    %22 = stablehlo.convert %21 : (tensor<1x1x2x200x200xf32>) -> tensor<1x1x2x200x200xbf16>
    %23 = stablehlo.dot_general %arg2, %22, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<1x200x2x32xbf16>, tensor<1x1x2x200x200xbf16>) -> tensor<1x2x32x1x200xbf16>
    %24 = stablehlo.transpose %23, dims = [3, 0, 4, 1, 2] : (tensor<1x2x32x1x200xbf16>) -> tensor<1x1x200x2x32xbf16>
    %25 = stablehlo.transpose %24, dims = [1, 2, 3, 0, 4] : (tensor<1x1x200x2x32xbf16>) -> tensor<1x200x2x1x32xbf16>
    %26 = stablehlo.reshape %25 : (tensor<1x200x2x1x32xbf16>) -> tensor<1x200x2x32xbf16>
    %27 = stablehlo.convert %26 : (tensor<1x200x2x32xbf16>) -> tensor<1x200x2x32xf32>
    %cst_5 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %28 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<1x200x2x32xf32>
    %29 = stablehlo.multiply %28, %27 : tensor<1x200x2x32xf32>
    %cst_6 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %30 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<1x200x2x32xf32>
    %31 = stablehlo.multiply %30, %29 : tensor<1x200x2x32xf32>
    %32 = stablehlo.convert %31 : (tensor<1x200x2x32xf32>) -> tensor<1x200x2x32xbf16>
    %33 = stablehlo.reshape %32 : (tensor<1x200x2x32xbf16>) -> tensor<1x200x2x1x32xbf16>
    %34 = stablehlo.transpose %33, dims = [3, 0, 1, 2, 4] : (tensor<1x200x2x1x32xbf16>) -> tensor<1x1x200x2x32xbf16>
    %35 = stablehlo.transpose %34, dims = [1, 3, 4, 0, 2] : (tensor<1x1x200x2x32xbf16>) -> tensor<1x2x32x1x200xbf16>
    %36 = stablehlo.dot_general %35, %arg2, batching_dims = [0, 1] x [0, 2], contracting_dims = [2] x [3], precision = [DEFAULT, DEFAULT] : (tensor<1x2x32x1x200xbf16>, tensor<1x200x2x32xbf16>) -> tensor<1x2x1x200x200xbf16>
    %37 = stablehlo.transpose %36, dims = [2, 0, 1, 3, 4] : (tensor<1x2x1x200x200xbf16>) -> tensor<1x1x2x200x200xbf16>
    %38 = stablehlo.dot_general %35, %22, batching_dims = [0, 1] x [1, 2], contracting_dims = [3, 4] x [0, 3], precision = [DEFAULT, DEFAULT] : (tensor<1x2x32x1x200xbf16>, tensor<1x1x2x200x200xbf16>) -> tensor<1x2x32x200xbf16>
    %39 = stablehlo.transpose %38, dims = [0, 3, 1, 2] : (tensor<1x2x32x200xbf16>) -> tensor<1x200x2x32xbf16>
    %40 = stablehlo.convert %37 : (tensor<1x1x2x200x200xbf16>) -> tensor<1x1x2x200x200xf32>
    %41 = stablehlo.multiply %21, %40 : tensor<1x1x2x200x200xf32>
    %42 = stablehlo.negate %41 : tensor<1x1x2x200x200xf32>
    %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %43 = stablehlo.reduce(%42 init: %cst_7) applies stablehlo.add across dimensions = [4] : (tensor<1x1x2x200x200xf32>, tensor<f32>) -> tensor<1x1x2x200xf32>
    %44 = stablehlo.reshape %43 : (tensor<1x1x2x200xf32>) -> tensor<1x1x2x200x1xf32>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %45 = stablehlo.reduce(%44 init: %cst_8) applies stablehlo.add across dimensions = [0, 1, 4] : (tensor<1x1x2x200x1xf32>, tensor<f32>) -> tensor<2x200xf32>
    %46 = stablehlo.broadcast_in_dim %45, dims = [2, 3] : (tensor<2x200xf32>) -> tensor<1x1x2x200xf32>
    %47 = stablehlo.broadcast_in_dim %46, dims = [0, 1, 2, 3] : (tensor<1x1x2x200xf32>) -> tensor<1x1x2x200x200xf32>
    %48 = stablehlo.multiply %21, %47 : tensor<1x1x2x200x200xf32>
    %49 = stablehlo.add %41, %48 : tensor<1x1x2x200x200xf32>
    %50 = call @_where_0(%10#1, %49) : (tensor<1x1x2x200x200xi1>, tensor<1x1x2x200x200xf32>) -> tensor<1x2x200x1x200xf32>
    %cst_9 = stablehlo.constant dense<0.176776692> : tensor<f32>
    %51 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<1x2x200x1x200xf32>
    %52 = stablehlo.multiply %50, %51 : tensor<1x2x200x1x200xf32>
    %53 = stablehlo.dot_general %52, %0, batching_dims = [0, 1] x [0, 2], contracting_dims = [2, 3] x [1, 3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x2x200x1x200xf32>, tensor<1x200x2x1x32xbf16>) -> tensor<1x2x200x32xf32>
    %54 = stablehlo.transpose %53, dims = [0, 2, 1, 3] : (tensor<1x2x200x32xf32>) -> tensor<1x200x2x32xf32>
    %55 = stablehlo.convert %54 : (tensor<1x200x2x32xf32>) -> tensor<1x200x2x32xbf16>
    %56 = stablehlo.dot_general %52, %arg1, batching_dims = [0, 1] x [0, 2], contracting_dims = [4] x [1], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x2x200x1x200xf32>, tensor<1x200x2x32xbf16>) -> tensor<1x2x200x1x32xf32>
    %57 = stablehlo.transpose %56, dims = [0, 2, 1, 3, 4] : (tensor<1x2x200x1x32xf32>) -> tensor<1x200x2x1x32xf32>
    %58 = stablehlo.convert %57 : (tensor<1x200x2x1x32xf32>) -> tensor<1x200x2x1x32xbf16>
    %59 = stablehlo.reshape %58 : (tensor<1x200x2x1x32xbf16>) -> tensor<1x200x2x32xbf16>
    return %59, %55, %39 : tensor<1x200x2x32xbf16>, tensor<1x200x2x32xbf16>, tensor<1x200x2x32xbf16>
  }
  func.func private @tril(%arg0: tensor<200x200xi1>) -> tensor<200x200xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<200x200xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<200x200xi32>
    %2 = stablehlo.add %0, %1 : tensor<200x200xi32>
    %3 = stablehlo.iota dim = 1 : tensor<200x200xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<200x200xi32>, tensor<200x200xi32>) -> tensor<200x200xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<200x200xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<200x200xi1>, tensor<200x200xi1>
    return %6 : tensor<200x200xi1>
  }
  func.func private @_where(%arg0: tensor<1x2x200x200xi1>, %arg1: tensor<1x2x200x1x200xf32>, %arg2: tensor<f32>) -> (tensor<1x1x2x200x200xf32>, tensor<1x1x2x200x200xi1>) {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<1x2x200x200xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<1x2x200x200xi1>) -> tensor<1x1x2x200x200xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<1x2x200x200xf32>) -> tensor<1x1x2x200x200xf32>
    %3 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<1x2x200x1x200xf32>) -> tensor<1x1x2x200x200xf32>
    %4 = stablehlo.select %1, %3, %2 : tensor<1x1x2x200x200xi1>, tensor<1x1x2x200x200xf32>
    return %4, %1 : tensor<1x1x2x200x200xf32>, tensor<1x1x2x200x200xi1>
  }
  func.func private @_where_0(%arg0: tensor<1x1x2x200x200xi1>, %arg1: tensor<1x1x2x200x200xf32>) -> tensor<1x2x200x1x200xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x1x2x200x200xf32>
    %1 = stablehlo.select %arg0, %arg1, %0 : tensor<1x1x2x200x200xi1>, tensor<1x1x2x200x200xf32>
    %2 = stablehlo.transpose %1, dims = [1, 2, 3, 0, 4] : (tensor<1x1x2x200x200xf32>) -> tensor<1x2x200x1x200xf32>
    return %2 : tensor<1x2x200x1x200xf32>
  }
}
