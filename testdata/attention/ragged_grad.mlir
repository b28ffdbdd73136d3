module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x75x4x24xbf16>, %arg1: tensor<2x131x2x24xbf16>, %arg2: tensor<2x131x2x24xbf16>, %arg3: tensor<1x4x75x131xbf16>) -> (tensor<2x75x4x24xbf16> {jax.result_info = "result[0]"}, tensor<2x131x2x24xbf16> {jax.result_info = "result[1]"}, tensor<2x131x2x24xbf16> {jax.result_info = "result[2]"}) {
    %c = stablehlo.constant dense<[100, 7]> : tensor<2xi32>
    %0 = stablehlo.reshape %arg0 : (tensor<2x75x4x24xbf16>) -> tensor<2x75x2x2x24xbf16>
    %1 = stablehlo.reshape %arg3 : (tensor<1x4x75x131xbf16>) -> tensor<1x2x2x75x131xbf16>
    %2 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x75x2x2x24xbf16>, tensor<2x131x2x24xbf16>) -> tensor<2x2x75x2x131xf32>
    %cst = stablehlo.constant dense<0.204124153> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x2x75x2x131xf32>
    %4 = stablehlo.multiply %2, %3 : tensor<2x2x75x2x131xf32>
    %5 = stablehlo.convert %1 : (tensor<1x2x2x75x131xbf16>) -> tensor<1x2x2x75x131xf32>
    %6 = stablehlo.transpose %4, dims = [3, 0, 1, 2, 4] : (tensor<2x2x75x2x131xf32>) -> tensor<2x2x2x75x131xf32>
    %7 = stablehlo.transpose %5, dims = [2, 0, 1, 3, 4] : (tensor<1x2x2x75x131xf32>) -> tensor<2x1x2x75x131xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3, 4] : (tensor<2x1x2x75x131xf32>) -> tensor<2x2x2x75x131xf32>
    %9 = stablehlo.add %6, %8 : tensor<2x2x2x75x131xf32>
    %c_0 = stablehlo.constant dense<true> : tensor<i1>
    %10 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<2x2x75x131xi1>
    %11 = stablehlo.iota dim = 0 : tensor<131xi32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [2] : (tensor<131xi32>) -> tensor<1x1x131xi32>
    %13 = stablehlo.broadcast_in_dim %c, dims = [0] : (tensor<2xi32>) -> tensor<2x1x1xi32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<1x1x131xi32>) -> tensor<2x1x131xi32>
    %15 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2] : (tensor<2x1x1xi32>) -> tensor<2x1x131xi32>
    %16 = stablehlo.compare LT, %14, %15, SIGNED : (tensor<2x1x131xi32>, tensor<2x1x131xi32>) -> tensor<2x1x131xi1>
    %c_1 = stablehlo.constant dense<true> : tensor<i1>
    %17 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i1>) -> tensor<2x1x131xi1>
    %18 = stablehlo.and %17, %16 : tensor<2x1x131xi1>
    %19 = stablehlo.broadcast_in_dim %18, dims = [0, 2, 3] : (tensor<2x1x131xi1>) -> tensor<2x1x1x131xi1>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2, 3] : (tensor<2x1x1x131xi1>) -> tensor<2x2x75x131xi1>
    %21 = stablehlo.and %10, %20 : tensor<2x2x75x131xi1>
    %cst_2 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %22:2 = call @_where(%21, %9, %cst_2) : (tensor<2x2x75x131xi1>, tensor<2x2x2x75x131xf32>, tensor<f32>) -> (tensor<2x2x2x75x131xf32>, tensor<2x2x2x75x131xi1>)
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %23 = stablehlo.reduce(%22#0 init: %cst_3) applies stablehlo.maximum across dimensions = [4] : (tensor<2x2x2x75x131xf32>, tensor<f32>) -> tensor<2x2x2x75xf32>
    %cst_4 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %24 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<2x2x2x75xf32>
    %25 = stablehlo.maximum %24, %23 : tensor<2x2x2x75xf32>
    %26 = stablehlo.broadcast_in_dim %25, dims = [0, 1, 2, 3] : (tensor<2x2x2x75xf32>) -> tensor<2x2x2x75x1xf32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x75x1xf32>) -> tensor<2x2x2x75x131xf32>
    %28 = stablehlo.subtract %22#0, %27 : tensor<2x2x2x75x131xf32>
    %29 = stablehlo.exponential %28 : tensor<2x2x2x75x131xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %30 = stablehlo.reduce(%29 init: %cst_5) applies stablehlo.add across dimensions = [4] : (tensor<2x2x2x75x131xf32>, tensor<f32>) -> tensor<2x2x2x75xf32>
    %31 = stablehlo.broadcast_in_dim %30, dims = [0, 1, 2, 3] : (tensor<2x2x2x75xf32>) -> tensor<2x2x2x75x1xf32>
    %32 = stablehlo.broadcast_in_dim %31, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x75x1xf32>) -> tensor<2x2x2x75x131xf32>
    %33 = stablehlo.divide %29, %32 : tensor<2x2x2x75x131xf32>
    %34 = stablehlo.convert %33 : (tensor<2x2x2x75x131xf32>) -> tensor<2x2x2x75x131xbf16>
    %35 = stablehlo.dot_general %arg2, %34, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<2x131x2x24xbf16>, tensor<2x2x2x75x131xbf16>) -> tensor<2x2x24x2x75xbf16>
    %36 = stablehlo.transpose %35, dims = [3, 0, 4, 1, 2] : (tensor<2x2x24x2x75xbf16>) -> tensor<2x2x75x2x24xbf16>
    %37 = stablehlo.transpose %36, dims = [1, 2, 3, 0, 4] : (tensor<2x2x75x2x24xbf16>) -> tensor<2x75x2x2x24xbf16>
    %38 = stablehlo.reshape %37 : (tensor<2x75x2x2x24xbf16>) -> tensor<2x75x4x24xbf16>
    %39 = stablehlo.convert %38 : (tensor<2x75x4x24xbf16>) -> tensor<2x75x4x24xf32>
    %cst_6 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %40 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<2x75x4x24xf32>
    %41 = stablehlo.multiply %40, %39 : tensor<2x75x4x24xf32>
    %cst_7 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %42 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<2x75x4x24xf32>
    %43 = stablehlo.multiply %42, %41 : tensor<2x75x4x24xf32>
    %44 = stablehlo.convert %43 : (tensor<2x75x4x24xf32>) -> tensor<2x75x4x24xbf16>
    %45 = stablehlo.reshape %44 : (tensor<2x75x4x24xbf16>) -> tensor<2x75x2x2x24xbf16>
    %46 = stablehlo.transpose %45, dims = [3, 0, 1, 2, 4] : (tensor<2x75x2x2x24xbf16>) -> tensor<2x2x75x2x24xbf16>
    %47 = stablehlo.transpose %46, dims = [1, 3, 4, 0, 2] : (tensor<2x2x75x2x24xbf16>) -> tensor<2x2x24x2x75xbf16>
    %48 = stablehlo.dot_general %47, %arg2, batching_dims = [0, 1] x [0, 2], contracting_dims = [2] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x2x24x2x75xbf16>, tensor<2x131x2x24xbf16>) -> tensor<2x2x2x75x131xbf16>
    %49 = stablehlo.transpose %48, dims = [2, 0, 1, 3, 4] : (tensor<2x2x2x75x131xbf16>) -> tensor<2x2x2x75x131xbf16>
    %50 = stablehlo.dot_general %47, %34, batching_dims = [0, 1] x [1, 2], contracting_dims = [3, 4] x [0, 3], precision = [DEFAULT, DEFAULT] : (tensor<2x2x24x2x75xbf16>, tensor<2x2x2x75x131xbf16>) -> tensor<2x2x24x131xbf16>
    %51 = stablehlo.transpose %50, dims = [0, 3, 1, 2] : (tensor<2x2x24x131xbf16>) -> tensor<2x131x2x24xbf16>
    %52 = stablehlo.convert %49 : (tensor<2x2x2x75x131xbf16>) -> tensor<2x2x2x75x131xf32>
    %53 = stablehlo.multiply %33, %52 : tensor<2x2x2x75x131xf32>
    %54 = stablehlo.negate %53 : tensor<2x2x2x75x131xf32>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %55 = stablehlo.reduce(%54 init: %cst_8) applies stablehlo.add across dimensions = [4] : (tensor<2x2x2x75x131xf32>, tensor<f32>) -> tensor<2x2x2x75xf32>
    %56 = stablehlo.reshape %55 : (tensor<2x2x2x75xf32>) -> tensor<2x2x2x75x1xf32>
    %cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %57 = stablehlo.reduce(%56 init: %cst_9) applies stablehlo.add across dimensions = [4] : (tensor<2x2x2x75x1xf32>, tensor<f32>) -> tensor<2x2x2x75xf32>
    %58 = stablehlo.broadcast_in_dim %57, dims = [0, 1, 2, 3] : (tensor<2x2x2x75xf32>) -> tensor<2x2x2x75x131xf32>
    %59 = stablehlo.multiply %33, %58 : tensor<2x2x2x75x131xf32>
    %60 = stablehlo.add %53, %59 : tensor<2x2x2x75x131xf32>
    %61 = call @_where_0(%22#1, %60) : (tensor<2x2x2x75x131xi1>, tensor<2x2x2x75x131xf32>) -> tensor<2x2x2x75x131xf32>
    %62 = stablehlo.transpose %61, dims = [1, 2, 3, 0, 4] : (tensor<2x2x2x75x131xf32>) -> tensor<2x2x75x2x131xf32>
    %cst_10 = stablehlo.constant dense<0.204124153> : tensor<f32>
    %63 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<2x2x75x2x131xf32>
    %64 = stablehlo.multiply %62, %63 : tensor<2x2x75x2x131xf32>
    %65 = stablehlo.dot_general %64, %0, batching_dims = [0, 1] x [0, 2], contracting_dims = [2, 3] x [1, 3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x2x75x2x131xf32>, tensor<2x75x2x2x24xbf16>) -> tensor<2x2x131x24xf32>
    %66 = stablehlo.transpose %65, dims = [0, 2, 1, 3] : (tensor<2x2x131x24xf32>) -> tensor<2x131x2x24xf32>
    %67 = stablehlo.convert %66 : (tensor<2x131x2x24xf32>) -> tensor<2x131x2x24xbf16>
    %68 = stablehlo.dot_general %64, %arg1, batching_dims = [0, 1] x [0, 2], contracting_dims = [4] x [1], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x2x75x2x131xf32>, tensor<2x131x2x24xbf16>) -> tensor<2x2x75x2x24xf32>
    %69 = stablehlo.transpose %68, dims = [0, 2, 1, 3, 4] : (tensor<2x2x75x2x24xf32>) -> tensor<2x75x2x2x24xf32>
    %70 = stablehlo.convert %69 : (tensor<2x75x2x2x24xf32>) -> tensor<2x75x2x2x24xbf16>
    %71 = stablehlo.reshape %70 : (tensor<2x75x2x2x24xbf16>) -> tensor<2x75x4x24xbf16>
    return %71, %67, %51 : tensor<2x75x4x24xbf16>, tensor<2x131x2x24xbf16>, tensor<2x131x2x24xbf16>
  }
  func.func private @_where(%arg0: tensor<2x2x75x131xi1>, %arg1: tensor<2x2x2x75x131xf32>, %arg2: tensor<f32>) -> (tensor<2x2x2x75x131xf32>, tensor<2x2x2x75x131xi1>) {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<2x2x75x131xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<2x2x75x131xi1>) -> tensor<2x2x2x75x131xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<2x2x75x131xf32>) -> tensor<2x2x2x75x131xf32>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<2x2x2x75x131xi1>, tensor<2x2x2x75x131xf32>
    return %3, %1 : tensor<2x2x2x75x131xf32>, tensor<2x2x2x75x131xi1>
  }
  func.func private @_where_0(%arg0: tensor<2x2x2x75x131xi1>, %arg1: tensor<2x2x2x75x131xf32>) -> tensor<2x2x2x75x131xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x2x2x75x131xf32>
    %1 = stablehlo.select %arg0, %arg1, %0 : tensor<2x2x2x75x131xi1>, tensor<2x2x2x75x131xf32>
    return %1 : tensor<2x2x2x75x131xf32>
  }
}
