module @jit_hamiltonian_monte_carlo attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @empty_mesh = <[]> {stablehlo.mesh = {axes = []}}
  func.func public @main(%arg0: tensor<2xui32>, %arg1: tensor<4x3xf32>, %arg2: tensor<10x3xf32>, %arg3: tensor<10xi1>) -> (tensor<4x3xf32> {jax.result_info = "result[0]"}, tensor<4xi1> {jax.result_info = "result[1]"}) {
    %0 = sdy.sharding_constraint %arg0 <@empty_mesh, [{}]> : tensor<2xui32>
    %1 = call @_threefry_split(%0) : (tensor<2xui32>) -> tensor<4x2xui32>
    %2 = call @_threefry_split_0(%1) : (tensor<4x2xui32>) -> tensor<4x2x2xui32>
    %3 = stablehlo.slice %2 [0:4, 0:1, 0:2] : (tensor<4x2x2xui32>) -> tensor<4x1x2xui32>
    %4 = stablehlo.reshape %3 : (tensor<4x1x2xui32>) -> tensor<4x2xui32>
    %5 = stablehlo.slice %2 [0:4, 1:2, 0:2] : (tensor<4x2x2xui32>) -> tensor<4x1x2xui32>
    %6 = stablehlo.reshape %5 : (tensor<4x1x2xui32>) -> tensor<4x2xui32>
    %7 = call @_normal(%4) : (tensor<4x2xui32>) -> tensor<4x3xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %8:5 = stablehlo.while(%iterArg = %arg2, %iterArg_6 = %arg3, %iterArg_7 = %c, %iterArg_8 = %arg1, %iterArg_9 = %7) : tensor<10x3xf32>, tensor<10xi1>, tensor<i32>, tensor<4x3xf32>, tensor<4x3xf32>
    cond {
      %c_10 = stablehlo.constant dense<4> : tensor<i32>
      %38 = stablehlo.compare LT, %iterArg_7, %c_10, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %38 : tensor<i1>
    } do {
      %cst_10 = stablehlo.constant dense<4.000000e-01> : tensor<f32>
      %38 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
      %39 = stablehlo.multiply %38, %iterArg_9 : tensor<4x3xf32>
      %40 = stablehlo.add %iterArg_8, %39 : tensor<4x3xf32>
      %41 = stablehlo.dot_general %iterArg, %40, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<10x3xf32>, tensor<4x3xf32>) -> tensor<10x4xf32>
      %42 = stablehlo.negate %41 : tensor<10x4xf32>
      %43 = func.call @_where(%iterArg_6, %42, %41) : (tensor<10xi1>, tensor<10x4xf32>, tensor<10x4xf32>) -> tensor<4x10xf32>
      %44 = func.call @softplus(%43) : (tensor<4x10xf32>) -> tensor<4x10xf32>
      %cst_11 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %cst_12 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
      %45 = stablehlo.divide %cst_11, %cst_12 : tensor<f32>
      %46 = stablehlo.dot_general %45, %40, contracting_dims = [] x [], precision = [DEFAULT, DEFAULT] : (tensor<f32>, tensor<4x3xf32>) -> tensor<4x3xf32>
      %47 = stablehlo.dot_general %45, %40, contracting_dims = [] x [], precision = [DEFAULT, DEFAULT] : (tensor<f32>, tensor<4x3xf32>) -> tensor<4x3xf32>
      %48 = stablehlo.add %47, %46 : tensor<4x3xf32>
      %cst_13 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %49 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<10xf32>
      %50 = func.call @softplus_1(%44, %49) : (tensor<4x10xf32>, tensor<10xf32>) -> tensor<4x10xf32>
      %51:2 = func.call @_where_2(%iterArg_6, %50) : (tensor<10xi1>, tensor<4x10xf32>) -> (tensor<4x10xf32>, tensor<4x10xf32>)
      %52 = stablehlo.negate %51#0 : tensor<4x10xf32>
      %53 = stablehlo.add %51#1, %52 : tensor<4x10xf32>
      %54 = stablehlo.dot_general %53, %iterArg, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x10xf32>, tensor<10x3xf32>) -> tensor<4x3xf32>
      %55 = stablehlo.add %48, %54 : tensor<4x3xf32>
      %cst_14 = stablehlo.constant dense<8.000000e-01> : tensor<f32>
      %56 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
      %57 = stablehlo.multiply %56, %55 : tensor<4x3xf32>
      %58 = stablehlo.subtract %iterArg_9, %57 : tensor<4x3xf32>
      %cst_15 = stablehlo.constant dense<4.000000e-01> : tensor<f32>
      %59 = stablehlo.broadcast_in_dim %cst_15, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
      %60 = stablehlo.multiply %59, %58 : tensor<4x3xf32>
      %61 = stablehlo.add %40, %60 : tensor<4x3xf32>
      %c_16 = stablehlo.constant dense<1> : tensor<i32>
      %62 = stablehlo.add %iterArg_7, %c_16 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_6, %62, %61, %58 : tensor<10x3xf32>, tensor<10xi1>, tensor<i32>, tensor<4x3xf32>, tensor<4x3xf32>
    }
    %9 = stablehlo.dot_general %arg2, %arg1, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<10x3xf32>, tensor<4x3xf32>) -> tensor<10x4xf32>
    %10 = stablehlo.negate %9 : tensor<10x4xf32>
    %11 = call @_where_3(%arg3, %10, %9) : (tensor<10xi1>, tensor<10x4xf32>, tensor<10x4xf32>) -> tensor<4x10xf32>
    %12 = call @softplus_4(%11) : (tensor<4x10xf32>) -> tensor<4x10xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<4x10xf32>, tensor<f32>) -> tensor<4xf32>
    %14 = stablehlo.dot_general %arg1, %arg1, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4xf32>
    %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %16 = stablehlo.divide %14, %15 : tensor<4xf32>
    %17 = stablehlo.add %13, %16 : tensor<4xf32>
    %18 = stablehlo.dot_general %arg2, %8#3, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<10x3xf32>, tensor<4x3xf32>) -> tensor<10x4xf32>
    %19 = stablehlo.negate %18 : tensor<10x4xf32>
    %20 = call @_where_3(%arg3, %19, %18) : (tensor<10xi1>, tensor<10x4xf32>, tensor<10x4xf32>) -> tensor<4x10xf32>
    %21 = call @softplus_4(%20) : (tensor<4x10xf32>) -> tensor<4x10xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %22 = stablehlo.reduce(%21 init: %cst_1) applies stablehlo.add across dimensions = [1] : (tensor<4x10xf32>, tensor<f32>) -> tensor<4xf32>
    %23 = stablehlo.dot_general %8#3, %8#3, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4xf32>
    %cst_2 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %24 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %25 = stablehlo.divide %23, %24 : tensor<4xf32>
    %26 = stablehlo.add %22, %25 : tensor<4xf32>
    %27 = stablehlo.subtract %17, %26 : tensor<4xf32>
    %28 = stablehlo.dot_general %7, %7, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4xf32>
    %29 = stablehlo.dot_general %8#4, %8#4, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4xf32>
    %30 = stablehlo.subtract %28, %29 : tensor<4xf32>
    %cst_3 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %31 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %32 = stablehlo.divide %30, %31 : tensor<4xf32>
    %33 = stablehlo.add %27, %32 : tensor<4xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %34 = call @_uniform_5(%6, %cst_4, %cst_5) : (tensor<4x2xui32>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
    %35 = stablehlo.log %34 : tensor<4xf32>
    %36 = stablehlo.compare LT, %35, %33, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
    %37 = call @_where_6(%36, %8#3, %arg1) : (tensor<4xi1>, tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
    return %37, %36 : tensor<4x3xf32>, tensor<4xi1>
  }
  func.func private @_threefry_split(%arg0: tensor<2xui32>) -> tensor<4x2xui32> {
    %0 = stablehlo.slice %arg0 [0:1] : (tensor<2xui32>) -> tensor<1xui32>
    %1 = stablehlo.reshape %0 : (tensor<1xui32>) -> tensor<ui32>
    %2 = stablehlo.slice %arg0 [1:2] : (tensor<2xui32>) -> tensor<1xui32>
    %3 = stablehlo.reshape %2 : (tensor<1xui32>) -> tensor<ui32>
    %4 = stablehlo.iota dim = 0 : tensor<4xui64>
    %c = stablehlo.constant dense<1> : tensor<ui64>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui64>) -> tensor<4xui64>
    %6 = stablehlo.multiply %5, %4 : tensor<4xui64>
    %c_0 = stablehlo.constant dense<32> : tensor<ui64>
    %7 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui64>) -> tensor<4xui64>
    %8 = stablehlo.shift_right_logical %6, %7 : tensor<4xui64>
    %9 = stablehlo.convert %6 : (tensor<4xui64>) -> tensor<4xui32>
    %10 = stablehlo.convert %8 : (tensor<4xui64>) -> tensor<4xui32>
    %c_1 = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_2 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %11 = stablehlo.xor %1, %3 : tensor<ui32>
    %c_3 = stablehlo.constant dense<466688986> : tensor<ui32>
    %12 = stablehlo.xor %11, %c_3 : tensor<ui32>
    %13 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %14 = stablehlo.add %10, %13 : tensor<4xui32>
    %15 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %16 = stablehlo.add %9, %15 : tensor<4xui32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %17:9 = stablehlo.while(%iterArg = %c_5, %iterArg_6 = %c_4, %iterArg_7 = %14, %iterArg_8 = %16, %iterArg_9 = %3, %iterArg_10 = %12, %iterArg_11 = %1, %iterArg_12 = %c_1, %iterArg_13 = %c_2) : tensor<i32>, tensor<i32>, tensor<4xui32>, tensor<4xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_14 = stablehlo.constant dense<5> : tensor<i32>
      %21 = stablehlo.compare LT, %iterArg, %c_14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %21 : tensor<i1>
    } do {
      %c_14 = stablehlo.constant dense<1> : tensor<i32>
      %21 = stablehlo.add %iterArg_6, %c_14 : tensor<i32>
      %22 = stablehlo.slice %iterArg_12 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
      %23 = stablehlo.reshape %22 : (tensor<1xui32>) -> tensor<ui32>
      %24 = stablehlo.slice %iterArg_12 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
      %25 = stablehlo.reshape %24 : (tensor<1xui32>) -> tensor<ui32>
      %26 = stablehlo.slice %iterArg_12 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
      %27 = stablehlo.reshape %26 : (tensor<1xui32>) -> tensor<ui32>
      %28 = stablehlo.slice %iterArg_12 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
      %29 = stablehlo.reshape %28 : (tensor<1xui32>) -> tensor<ui32>
      %30 = stablehlo.add %iterArg_7, %iterArg_8 : tensor<4xui32>
      %31 = stablehlo.broadcast_in_dim %23, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %32 = stablehlo.shift_left %iterArg_8, %31 : tensor<4xui32>
      %c_15 = stablehlo.constant dense<32> : tensor<ui32>
      %33 = stablehlo.subtract %c_15, %23 : tensor<ui32>
      %34 = stablehlo.broadcast_in_dim %33, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %35 = stablehlo.shift_right_logical %iterArg_8, %34 : tensor<4xui32>
      %36 = stablehlo.or %32, %35 : tensor<4xui32>
      %37 = stablehlo.xor %30, %36 : tensor<4xui32>
      %38 = stablehlo.add %30, %37 : tensor<4xui32>
      %39 = stablehlo.broadcast_in_dim %25, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %40 = stablehlo.shift_left %37, %39 : tensor<4xui32>
      %c_16 = stablehlo.constant dense<32> : tensor<ui32>
      %41 = stablehlo.subtract %c_16, %25 : tensor<ui32>
      %42 = stablehlo.broadcast_in_dim %41, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %43 = stablehlo.shift_right_logical %37, %42 : tensor<4xui32>
      %44 = stablehlo.or %40, %43 : tensor<4xui32>
      %45 = stablehlo.xor %38, %44 : tensor<4xui32>
      %46 = stablehlo.add %38, %45 : tensor<4xui32>
      %47 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %48 = stablehlo.shift_left %45, %47 : tensor<4xui32>
      %c_17 = stablehlo.constant dense<32> : tensor<ui32>
      %49 = stablehlo.subtract %c_17, %27 : tensor<ui32>
      %50 = stablehlo.broadcast_in_dim %49, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %51 = stablehlo.shift_right_logical %45, %50 : tensor<4xui32>
      %52 = stablehlo.or %48, %51 : tensor<4xui32>
      %53 = stablehlo.xor %46, %52 : tensor<4xui32>
      %54 = stablehlo.add %46, %53 : tensor<4xui32>
      %55 = stablehlo.broadcast_in_dim %29, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %56 = stablehlo.shift_left %53, %55 : tensor<4xui32>
      %c_18 = stablehlo.constant dense<32> : tensor<ui32>
      %57 = stablehlo.subtract %c_18, %29 : tensor<ui32>
      %58 = stablehlo.broadcast_in_dim %57, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %59 = stablehlo.shift_right_logical %53, %58 : tensor<4xui32>
      %60 = stablehlo.or %56, %59 : tensor<4xui32>
      %61 = stablehlo.xor %54, %60 : tensor<4xui32>
      %62 = stablehlo.broadcast_in_dim %iterArg_9, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %63 = stablehlo.add %54, %62 : tensor<4xui32>
      %64 = stablehlo.broadcast_in_dim %iterArg_10, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %65 = stablehlo.add %61, %64 : tensor<4xui32>
      %c_19 = stablehlo.constant dense<1> : tensor<i32>
      %66 = stablehlo.add %iterArg_6, %c_19 : tensor<i32>
      %67 = stablehlo.convert %66 : (tensor<i32>) -> tensor<ui32>
      %68 = stablehlo.broadcast_in_dim %67, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %69 = stablehlo.add %65, %68 : tensor<4xui32>
      %c_20 = stablehlo.constant dense<1> : tensor<i32>
      %70 = stablehlo.add %iterArg, %c_20 : tensor<i32>
      stablehlo.return %70, %21, %63, %69, %iterArg_10, %iterArg_11, %iterArg_9, %iterArg_13, %iterArg_12 : tensor<i32>, tensor<i32>, tensor<4xui32>, tensor<4xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    }
    %18 = stablehlo.broadcast_in_dim %17#2, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %19 = stablehlo.broadcast_in_dim %17#3, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %20 = stablehlo.concatenate %18, %19, dim = 1 : (tensor<4x1xui32>, tensor<4x1xui32>) -> tensor<4x2xui32>
    return %20 : tensor<4x2xui32>
  }
  func.func private @_threefry_split_0(%arg0: tensor<4x2xui32>) -> tensor<4x2x2xui32> {
    %0 = stablehlo.slice %arg0 [0:4, 0:1] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %1 = stablehlo.reshape %0 : (tensor<4x1xui32>) -> tensor<4xui32>
    %2 = stablehlo.slice %arg0 [0:4, 1:2] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %3 = stablehlo.reshape %2 : (tensor<4x1xui32>) -> tensor<4xui32>
    %4 = stablehlo.iota dim = 0 : tensor<2xui64>
    %c = stablehlo.constant dense<1> : tensor<ui64>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui64>) -> tensor<2xui64>
    %6 = stablehlo.multiply %5, %4 : tensor<2xui64>
    %c_0 = stablehlo.constant dense<32> : tensor<ui64>
    %7 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui64>) -> tensor<2xui64>
    %8 = stablehlo.shift_right_logical %6, %7 : tensor<2xui64>
    %9 = stablehlo.convert %6 : (tensor<2xui64>) -> tensor<2xui32>
    %10 = stablehlo.convert %8 : (tensor<2xui64>) -> tensor<2xui32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [1] : (tensor<2xui32>) -> tensor<1x2xui32>
    %12 = stablehlo.broadcast_in_dim %9, dims = [1] : (tensor<2xui32>) -> tensor<1x2xui32>
    %13 = stablehlo.broadcast_in_dim %1, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %14 = stablehlo.broadcast_in_dim %3, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %c_1 = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_2 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %15 = stablehlo.xor %13, %14 : tensor<4x1xui32>
    %c_3 = stablehlo.constant dense<466688986> : tensor<ui32>
    %16 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<ui32>) -> tensor<4x1xui32>
    %17 = stablehlo.xor %15, %16 : tensor<4x1xui32>
    %18 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<1x2xui32>) -> tensor<4x2xui32>
    %19 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x2xui32>
    %20 = stablehlo.add %18, %19 : tensor<4x2xui32>
    %21 = stablehlo.broadcast_in_dim %12, dims = [0, 1] : (tensor<1x2xui32>) -> tensor<4x2xui32>
    %22 = stablehlo.broadcast_in_dim %14, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x2xui32>
    %23 = stablehlo.add %21, %22 : tensor<4x2xui32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %24:9 = stablehlo.while(%iterArg = %c_5, %iterArg_6 = %c_4, %iterArg_7 = %20, %iterArg_8 = %23, %iterArg_9 = %14, %iterArg_10 = %17, %iterArg_11 = %13, %iterArg_12 = %c_1, %iterArg_13 = %c_2) : tensor<i32>, tensor<i32>, tensor<4x2xui32>, tensor<4x2xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_14 = stablehlo.constant dense<5> : tensor<i32>
      %28 = stablehlo.compare LT, %iterArg, %c_14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %28 : tensor<i1>
    } do {
      %c_14 = stablehlo.constant dense<1> : tensor<i32>
      %28 = stablehlo.add %iterArg_6, %c_14 : tensor<i32>
      %29 = stablehlo.slice %iterArg_12 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
      %30 = stablehlo.reshape %29 : (tensor<1xui32>) -> tensor<ui32>
      %31 = stablehlo.slice %iterArg_12 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
      %32 = stablehlo.reshape %31 : (tensor<1xui32>) -> tensor<ui32>
      %33 = stablehlo.slice %iterArg_12 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
      %34 = stablehlo.reshape %33 : (tensor<1xui32>) -> tensor<ui32>
      %35 = stablehlo.slice %iterArg_12 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
      %36 = stablehlo.reshape %35 : (tensor<1xui32>) -> tensor<ui32>
      %37 = stablehlo.add %iterArg_7, %iterArg_8 : tensor<4x2xui32>
      %38 = stablehlo.broadcast_in_dim %30, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %39 = stablehlo.shift_left %iterArg_8, %38 : tensor<4x2xui32>
      %c_15 = stablehlo.constant dense<32> : tensor<ui32>
      %40 = stablehlo.subtract %c_15, %30 : tensor<ui32>
      %41 = stablehlo.broadcast_in_dim %40, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %42 = stablehlo.shift_right_logical %iterArg_8, %41 : tensor<4x2xui32>
      %43 = stablehlo.or %39, %42 : tensor<4x2xui32>
      %44 = stablehlo.xor %37, %43 : tensor<4x2xui32>
      %45 = stablehlo.add %37, %44 : tensor<4x2xui32>
      %46 = stablehlo.broadcast_in_dim %32, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %47 = stablehlo.shift_left %44, %46 : tensor<4x2xui32>
      %c_16 = stablehlo.constant dense<32> : tensor<ui32>
      %48 = stablehlo.subtract %c_16, %32 : tensor<ui32>
      %49 = stablehlo.broadcast_in_dim %48, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %50 = stablehlo.shift_right_logical %44, %49 : tensor<4x2xui32>
      %51 = stablehlo.or %47, %50 : tensor<4x2xui32>
      %52 = stablehlo.xor %45, %51 : tensor<4x2xui32>
      %53 = stablehlo.add %45, %52 : tensor<4x2xui32>
      %54 = stablehlo.broadcast_in_dim %34, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %55 = stablehlo.shift_left %52, %54 : tensor<4x2xui32>
      %c_17 = stablehlo.constant dense<32> : tensor<ui32>
      %56 = stablehlo.subtract %c_17, %34 : tensor<ui32>
      %57 = stablehlo.broadcast_in_dim %56, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %58 = stablehlo.shift_right_logical %52, %57 : tensor<4x2xui32>
      %59 = stablehlo.or %55, %58 : tensor<4x2xui32>
      %60 = stablehlo.xor %53, %59 : tensor<4x2xui32>
      %61 = stablehlo.add %53, %60 : tensor<4x2xui32>
      %62 = stablehlo.broadcast_in_dim %36, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %63 = stablehlo.shift_left %60, %62 : tensor<4x2xui32>
      %c_18 = stablehlo.constant dense<32> : tensor<ui32>
      %64 = stablehlo.subtract %c_18, %36 : tensor<ui32>
      %65 = stablehlo.broadcast_in_dim %64, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %66 = stablehlo.shift_right_logical %60, %65 : tensor<4x2xui32>
      %67 = stablehlo.or %63, %66 : tensor<4x2xui32>
      %68 = stablehlo.xor %61, %67 : tensor<4x2xui32>
      %69 = stablehlo.broadcast_in_dim %iterArg_9, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x2xui32>
      %70 = stablehlo.add %61, %69 : tensor<4x2xui32>
      %71 = stablehlo.broadcast_in_dim %iterArg_10, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x2xui32>
      %72 = stablehlo.add %68, %71 : tensor<4x2xui32>
      %c_19 = stablehlo.constant dense<1> : tensor<i32>
      %73 = stablehlo.add %iterArg_6, %c_19 : tensor<i32>
      %74 = stablehlo.convert %73 : (tensor<i32>) -> tensor<ui32>
      %75 = stablehlo.broadcast_in_dim %74, dims = [] : (tensor<ui32>) -> tensor<4x2xui32>
      %76 = stablehlo.add %72, %75 : tensor<4x2xui32>
      %c_20 = stablehlo.constant dense<1> : tensor<i32>
      %77 = stablehlo.add %iterArg, %c_20 : tensor<i32>
      stablehlo.return %77, %28, %70, %76, %iterArg_10, %iterArg_11, %iterArg_9, %iterArg_13, %iterArg_12 : tensor<i32>, tensor<i32>, tensor<4x2xui32>, tensor<4x2xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4xui32>, tensor<4xui32>
    }
    %25 = stablehlo.broadcast_in_dim %24#2, dims = [0, 1] : (tensor<4x2xui32>) -> tensor<4x2x1xui32>
    %26 = stablehlo.broadcast_in_dim %24#3, dims = [0, 1] : (tensor<4x2xui32>) -> tensor<4x2x1xui32>
    %27 = stablehlo.concatenate %25, %26, dim = 2 : (tensor<4x2x1xui32>, tensor<4x2x1xui32>) -> tensor<4x2x2xui32>
    return %27 : tensor<4x2x2xui32>
  }
  func.func private @_normal(%arg0: tensor<4x2xui32>) -> tensor<4x3xf32> {
    %0 = call @_normal_real(%arg0) : (tensor<4x2xui32>) -> tensor<4x3xf32>
    return %0 : tensor<4x3xf32>
  }
  func.func private @_normal_real(%arg0: tensor<4x2xui32>) -> tensor<4x3xf32> {
    %cst = stablehlo.constant dense<-0.99999994> : tensor<f32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %0 = call @_uniform(%arg0, %cst, %cst_0) : (tensor<4x2xui32>, tensor<f32>, tensor<f32>) -> tensor<4x3xf32>
    %1 = stablehlo.abs %0 : tensor<4x3xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %3 = stablehlo.compare GT, %1, %2, FLOAT : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
    %4 = stablehlo.compare NE, %0, %0, FLOAT : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
    %5 = stablehlo.or %3, %4 : tensor<4x3xi1>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %7 = stablehlo.compare EQ, %1, %6, FLOAT : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
    %8 = stablehlo.or %5, %7 : tensor<4x3xi1>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %10 = stablehlo.select %8, %9, %0 : tensor<4x3xi1>, tensor<4x3xf32>
    %11 = stablehlo.abs %10 : tensor<4x3xf32>
    %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %13 = stablehlo.subtract %12, %11 : tensor<4x3xf32>
    %14 = stablehlo.abs %10 : tensor<4x3xf32>
    %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %16 = stablehlo.add %15, %14 : tensor<4x3xf32>
    %17 = stablehlo.multiply %13, %16 : tensor<4x3xf32>
    %18 = stablehlo.log %17 : tensor<4x3xf32>
    %19 = stablehlo.negate %18 : tensor<4x3xf32>
    %cst_6 = stablehlo.constant dense<3.500000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %21 = stablehlo.compare LT, %19, %20, FLOAT : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
    %22 = stablehlo.not %21 : tensor<4x3xi1>
    %cst_7 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %24 = stablehlo.select %21, %23, %19 : tensor<4x3xi1>, tensor<4x3xf32>
    %25 = stablehlo.sqrt %24 : tensor<4x3xf32>
    %26 = stablehlo.bitcast_convert %25 : (tensor<4x3xf32>) -> tensor<4x3xi32>
    %c = stablehlo.constant dense<-4096> : tensor<i32>
    %27 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x3xi32>
    %28 = stablehlo.and %26, %27 : tensor<4x3xi32>
    %29 = stablehlo.bitcast_convert %28 : (tensor<4x3xi32>) -> tensor<4x3xf32>
    %30 = stablehlo.subtract %25, %29 : tensor<4x3xf32>
    %31 = stablehlo.multiply %29, %29 : tensor<4x3xf32>
    %32 = stablehlo.subtract %24, %31 : tensor<4x3xf32>
    %33 = stablehlo.add %25, %29 : tensor<4x3xf32>
    %34 = stablehlo.divide %32, %33 : tensor<4x3xf32>
    %cst_8 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %35 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_9 = stablehlo.constant dense<1.750000e+00> : tensor<f32>
    %36 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %37 = stablehlo.subtract %19, %36 : tensor<4x3xf32>
    %38 = stablehlo.subtract %25, %35 : tensor<4x3xf32>
    %39 = stablehlo.select %21, %37, %38 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_10 = stablehlo.constant dense<1.31467748> : tensor<f32>
    %40 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_11 = stablehlo.constant dense<-0.167197958> : tensor<f32>
    %41 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %42 = stablehlo.select %22, %41, %40 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_12 = stablehlo.constant dense<0.250421584> : tensor<f32>
    %43 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_13 = stablehlo.constant dense<0.00266256672> : tensor<f32>
    %44 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %45 = stablehlo.select %22, %44, %43 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_14 = stablehlo.constant dense<-6.19600236E-4> : tensor<f32>
    %46 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_15 = stablehlo.constant dense<0.00684198458> : tensor<f32>
    %47 = stablehlo.broadcast_in_dim %cst_15, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %48 = stablehlo.select %22, %47, %46 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_16 = stablehlo.constant dense<-0.00190193101> : tensor<f32>
    %49 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_17 = stablehlo.constant dense<-0.0034470004> : tensor<f32>
    %50 = stablehlo.broadcast_in_dim %cst_17, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %51 = stablehlo.select %22, %50, %49 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_18 = stablehlo.constant dense<2.01806368E-4> : tensor<f32>
    %52 = stablehlo.broadcast_in_dim %cst_18, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_19 = stablehlo.constant dense<0.00115094346> : tensor<f32>
    %53 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %54 = stablehlo.select %22, %53, %52 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_20 = stablehlo.constant dense<1.5402964E-5> : tensor<f32>
    %55 = stablehlo.broadcast_in_dim %cst_20, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_21 = stablehlo.constant dense<-2.16608154E-4> : tensor<f32>
    %56 = stablehlo.broadcast_in_dim %cst_21, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %57 = stablehlo.select %22, %56, %55 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_22 = stablehlo.constant dense<-5.30976786E-6> : tensor<f32>
    %58 = stablehlo.broadcast_in_dim %cst_22, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_23 = stablehlo.constant dense<-5.21765432E-5> : tensor<f32>
    %59 = stablehlo.broadcast_in_dim %cst_23, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %60 = stablehlo.select %22, %59, %58 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_24 = stablehlo.constant dense<8.1217145E-8> : tensor<f32>
    %61 = stablehlo.broadcast_in_dim %cst_24, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_25 = stablehlo.constant dense<5.37958113E-5> : tensor<f32>
    %62 = stablehlo.broadcast_in_dim %cst_25, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %63 = stablehlo.select %22, %62, %61 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_26 = stablehlo.constant dense<9.39520248E-8> : tensor<f32>
    %64 = stablehlo.broadcast_in_dim %cst_26, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_27 = stablehlo.constant dense<-1.19642737E-5> : tensor<f32>
    %65 = stablehlo.broadcast_in_dim %cst_27, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %66 = stablehlo.select %22, %65, %64 : tensor<4x3xi1>, tensor<4x3xf32>
    %67 = stablehlo.fma %66, %39, %63 : tensor<4x3xf32>
    %68 = stablehlo.fma %67, %39, %60 : tensor<4x3xf32>
    %69 = stablehlo.fma %68, %39, %57 : tensor<4x3xf32>
    %70 = stablehlo.fma %69, %39, %54 : tensor<4x3xf32>
    %71 = stablehlo.fma %70, %39, %51 : tensor<4x3xf32>
    %72 = stablehlo.fma %71, %39, %48 : tensor<4x3xf32>
    %73 = stablehlo.fma %72, %39, %45 : tensor<4x3xf32>
    %74 = stablehlo.fma %73, %39, %42 : tensor<4x3xf32>
    %cst_28 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %75 = stablehlo.broadcast_in_dim %cst_28, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %76 = stablehlo.multiply %75, %34 : tensor<4x3xf32>
    %77 = stablehlo.add %76, %74 : tensor<4x3xf32>
    %cst_29 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %78 = stablehlo.broadcast_in_dim %cst_29, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %79 = stablehlo.multiply %78, %29 : tensor<4x3xf32>
    %80 = stablehlo.add %79, %77 : tensor<4x3xf32>
    %cst_30 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %81 = stablehlo.broadcast_in_dim %cst_30, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %82 = stablehlo.compare LT, %10, %81, FLOAT : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
    %cst_31 = stablehlo.constant dense<-1.000000e+00> : tensor<f32>
    %83 = stablehlo.broadcast_in_dim %cst_31, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_32 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %84 = stablehlo.broadcast_in_dim %cst_32, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %85 = stablehlo.select %82, %83, %84 : tensor<4x3xi1>, tensor<4x3xf32>
    %86 = stablehlo.multiply %10, %74 : tensor<4x3xf32>
    %87 = stablehlo.multiply %85, %80 : tensor<4x3xf32>
    %88 = stablehlo.select %21, %86, %87 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_33 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %89 = stablehlo.broadcast_in_dim %cst_33, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_34 = stablehlo.constant dense<0x7F800000> : tensor<f32>
    %90 = stablehlo.broadcast_in_dim %cst_34, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %91 = stablehlo.multiply %0, %90 : tensor<4x3xf32>
    %92 = stablehlo.select %7, %91, %88 : tensor<4x3xi1>, tensor<4x3xf32>
    %93 = stablehlo.select %5, %89, %92 : tensor<4x3xi1>, tensor<4x3xf32>
    %cst_35 = stablehlo.constant dense<1.41421354> : tensor<f32>
    %94 = stablehlo.broadcast_in_dim %cst_35, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %95 = stablehlo.multiply %94, %93 : tensor<4x3xf32>
    return %95 : tensor<4x3xf32>
  }
  func.func private @_uniform(%arg0: tensor<4x2xui32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<4x3xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %2 = stablehlo.slice %arg0 [0:4, 0:1] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %3 = stablehlo.reshape %2 : (tensor<4x1xui32>) -> tensor<4xui32>
    %4 = stablehlo.slice %arg0 [0:4, 1:2] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %5 = stablehlo.reshape %4 : (tensor<4x1xui32>) -> tensor<4xui32>
    %6 = stablehlo.iota dim = 0 : tensor<3xui64>
    %c = stablehlo.constant dense<1> : tensor<ui64>
    %7 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui64>) -> tensor<3xui64>
    %8 = stablehlo.multiply %7, %6 : tensor<3xui64>
    %c_0 = stablehlo.constant dense<32> : tensor<ui64>
    %9 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui64>) -> tensor<3xui64>
    %10 = stablehlo.shift_right_logical %8, %9 : tensor<3xui64>
    %11 = stablehlo.convert %8 : (tensor<3xui64>) -> tensor<3xui32>
    %12 = stablehlo.convert %10 : (tensor<3xui64>) -> tensor<3xui32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [1] : (tensor<3xui32>) -> tensor<1x3xui32>
    %14 = stablehlo.broadcast_in_dim %11, dims = [1] : (tensor<3xui32>) -> tensor<1x3xui32>
    %15 = stablehlo.broadcast_in_dim %3, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %16 = stablehlo.broadcast_in_dim %5, dims = [0] : (tensor<4xui32>) -> tensor<4x1xui32>
    %c_1 = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_2 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %17 = stablehlo.xor %15, %16 : tensor<4x1xui32>
    %c_3 = stablehlo.constant dense<466688986> : tensor<ui32>
    %18 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<ui32>) -> tensor<4x1xui32>
    %19 = stablehlo.xor %17, %18 : tensor<4x1xui32>
    %20 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<1x3xui32>) -> tensor<4x3xui32>
    %21 = stablehlo.broadcast_in_dim %15, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x3xui32>
    %22 = stablehlo.add %20, %21 : tensor<4x3xui32>
    %23 = stablehlo.broadcast_in_dim %14, dims = [0, 1] : (tensor<1x3xui32>) -> tensor<4x3xui32>
    %24 = stablehlo.broadcast_in_dim %16, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x3xui32>
    %25 = stablehlo.add %23, %24 : tensor<4x3xui32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %26:9 = stablehlo.while(%iterArg = %c_5, %iterArg_8 = %c_4, %iterArg_9 = %22, %iterArg_10 = %25, %iterArg_11 = %16, %iterArg_12 = %19, %iterArg_13 = %15, %iterArg_14 = %c_1, %iterArg_15 = %c_2) : tensor<i32>, tensor<i32>, tensor<4x3xui32>, tensor<4x3xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_16 = stablehlo.constant dense<5> : tensor<i32>
      %45 = stablehlo.compare LT, %iterArg, %c_16, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %45 : tensor<i1>
    } do {
      %c_16 = stablehlo.constant dense<1> : tensor<i32>
      %45 = stablehlo.add %iterArg_8, %c_16 : tensor<i32>
      %46 = stablehlo.slice %iterArg_14 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
      %47 = stablehlo.reshape %46 : (tensor<1xui32>) -> tensor<ui32>
      %48 = stablehlo.slice %iterArg_14 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
      %49 = stablehlo.reshape %48 : (tensor<1xui32>) -> tensor<ui32>
      %50 = stablehlo.slice %iterArg_14 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
      %51 = stablehlo.reshape %50 : (tensor<1xui32>) -> tensor<ui32>
      %52 = stablehlo.slice %iterArg_14 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
      %53 = stablehlo.reshape %52 : (tensor<1xui32>) -> tensor<ui32>
      %54 = stablehlo.add %iterArg_9, %iterArg_10 : tensor<4x3xui32>
      %55 = stablehlo.broadcast_in_dim %47, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %56 = stablehlo.shift_left %iterArg_10, %55 : tensor<4x3xui32>
      %c_17 = stablehlo.constant dense<32> : tensor<ui32>
      %57 = stablehlo.subtract %c_17, %47 : tensor<ui32>
      %58 = stablehlo.broadcast_in_dim %57, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %59 = stablehlo.shift_right_logical %iterArg_10, %58 : tensor<4x3xui32>
      %60 = stablehlo.or %56, %59 : tensor<4x3xui32>
      %61 = stablehlo.xor %54, %60 : tensor<4x3xui32>
      %62 = stablehlo.add %54, %61 : tensor<4x3xui32>
      %63 = stablehlo.broadcast_in_dim %49, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %64 = stablehlo.shift_left %61, %63 : tensor<4x3xui32>
      %c_18 = stablehlo.constant dense<32> : tensor<ui32>
      %65 = stablehlo.subtract %c_18, %49 : tensor<ui32>
      %66 = stablehlo.broadcast_in_dim %65, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %67 = stablehlo.shift_right_logical %61, %66 : tensor<4x3xui32>
      %68 = stablehlo.or %64, %67 : tensor<4x3xui32>
      %69 = stablehlo.xor %62, %68 : tensor<4x3xui32>
      %70 = stablehlo.add %62, %69 : tensor<4x3xui32>
      %71 = stablehlo.broadcast_in_dim %51, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %72 = stablehlo.shift_left %69, %71 : tensor<4x3xui32>
      %c_19 = stablehlo.constant dense<32> : tensor<ui32>
      %73 = stablehlo.subtract %c_19, %51 : tensor<ui32>
      %74 = stablehlo.broadcast_in_dim %73, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %75 = stablehlo.shift_right_logical %69, %74 : tensor<4x3xui32>
      %76 = stablehlo.or %72, %75 : tensor<4x3xui32>
      %77 = stablehlo.xor %70, %76 : tensor<4x3xui32>
      %78 = stablehlo.add %70, %77 : tensor<4x3xui32>
      %79 = stablehlo.broadcast_in_dim %53, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %80 = stablehlo.shift_left %77, %79 : tensor<4x3xui32>
      %c_20 = stablehlo.constant dense<32> : tensor<ui32>
      %81 = stablehlo.subtract %c_20, %53 : tensor<ui32>
      %82 = stablehlo.broadcast_in_dim %81, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %83 = stablehlo.shift_right_logical %77, %82 : tensor<4x3xui32>
      %84 = stablehlo.or %80, %83 : tensor<4x3xui32>
      %85 = stablehlo.xor %78, %84 : tensor<4x3xui32>
      %86 = stablehlo.broadcast_in_dim %iterArg_11, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x3xui32>
      %87 = stablehlo.add %78, %86 : tensor<4x3xui32>
      %88 = stablehlo.broadcast_in_dim %iterArg_12, dims = [0, 1] : (tensor<4x1xui32>) -> tensor<4x3xui32>
      %89 = stablehlo.add %85, %88 : tensor<4x3xui32>
      %c_21 = stablehlo.constant dense<1> : tensor<i32>
      %90 = stablehlo.add %iterArg_8, %c_21 : tensor<i32>
      %91 = stablehlo.convert %90 : (tensor<i32>) -> tensor<ui32>
      %92 = stablehlo.broadcast_in_dim %91, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
      %93 = stablehlo.add %89, %92 : tensor<4x3xui32>
      %c_22 = stablehlo.constant dense<1> : tensor<i32>
      %94 = stablehlo.add %iterArg, %c_22 : tensor<i32>
      stablehlo.return %94, %45, %87, %93, %iterArg_12, %iterArg_13, %iterArg_11, %iterArg_15, %iterArg_14 : tensor<i32>, tensor<i32>, tensor<4x3xui32>, tensor<4x3xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4x1xui32>, tensor<4xui32>, tensor<4xui32>
    }
    %27 = stablehlo.xor %26#2, %26#3 : tensor<4x3xui32>
    %c_6 = stablehlo.constant dense<9> : tensor<ui32>
    %28 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
    %29 = stablehlo.shift_right_logical %27, %28 : tensor<4x3xui32>
    %c_7 = stablehlo.constant dense<1065353216> : tensor<ui32>
    %30 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<ui32>) -> tensor<4x3xui32>
    %31 = stablehlo.or %29, %30 : tensor<4x3xui32>
    %32 = stablehlo.bitcast_convert %31 : (tensor<4x3xui32>) -> tensor<4x3xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %33 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %34 = stablehlo.subtract %32, %33 : tensor<4x3xf32>
    %35 = stablehlo.subtract %1, %0 : tensor<1xf32>
    %36 = stablehlo.broadcast_in_dim %35, dims = [1] : (tensor<1xf32>) -> tensor<1x1xf32>
    %37 = stablehlo.broadcast_in_dim %36, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x3xf32>
    %38 = stablehlo.multiply %34, %37 : tensor<4x3xf32>
    %39 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<1xf32>) -> tensor<1x1xf32>
    %40 = stablehlo.broadcast_in_dim %39, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x3xf32>
    %41 = stablehlo.add %38, %40 : tensor<4x3xf32>
    %42 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<1xf32>) -> tensor<1x1xf32>
    %43 = stablehlo.broadcast_in_dim %42, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x3xf32>
    %44 = stablehlo.maximum %43, %41 : tensor<4x3xf32>
    return %44 : tensor<4x3xf32>
  }
  func.func private @_where(%arg0: tensor<10xi1>, %arg1: tensor<10x4xf32>, %arg2: tensor<10x4xf32>) -> tensor<4x10xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<10xi1>) -> tensor<4x10xi1>
    %1 = stablehlo.transpose %arg2, dims = [1, 0] : (tensor<10x4xf32>) -> tensor<4x10xf32>
    %2 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<10x4xf32>) -> tensor<4x10xf32>
    %3 = stablehlo.select %0, %2, %1 : tensor<4x10xi1>, tensor<4x10xf32>
    return %3 : tensor<4x10xf32>
  }
  func.func private @softplus(%arg0: tensor<4x10xf32>) -> tensor<4x10xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
    %1 = stablehlo.subtract %arg0, %0 : tensor<4x10xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
    %3 = stablehlo.negate %1 : tensor<4x10xf32>
    %4 = stablehlo.exponential %3 : tensor<4x10xf32>
    %5 = stablehlo.add %2, %4 : tensor<4x10xf32>
    %6 = stablehlo.divide %2, %5 : tensor<4x10xf32>
    return %6 : tensor<4x10xf32>
  }
  func.func private @softplus_1(%arg0: tensor<4x10xf32>, %arg1: tensor<10xf32>) -> tensor<4x10xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<1x10xf32>) -> tensor<4x10xf32>
    %2 = stablehlo.multiply %1, %arg0 : tensor<4x10xf32>
    return %2 : tensor<4x10xf32>
  }
  func.func private @_where_2(%arg0: tensor<10xi1>, %arg1: tensor<4x10xf32>) -> (tensor<4x10xf32>, tensor<4x10xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<10xi1>) -> tensor<4x10xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<10xf32>) -> tensor<4x10xf32>
    %3 = stablehlo.select %1, %2, %arg1 : tensor<4x10xi1>, tensor<4x10xf32>
    %4 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<10xi1>) -> tensor<4x10xi1>
    %5 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<10xf32>) -> tensor<4x10xf32>
    %6 = stablehlo.select %4, %arg1, %5 : tensor<4x10xi1>, tensor<4x10xf32>
    return %6, %3 : tensor<4x10xf32>, tensor<4x10xf32>
  }
  func.func private @_where_3(%arg0: tensor<10xi1>, %arg1: tensor<10x4xf32>, %arg2: tensor<10x4xf32>) -> tensor<4x10xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<10xi1>) -> tensor<4x10xi1>
    %1 = stablehlo.transpose %arg2, dims = [1, 0] : (tensor<10x4xf32>) -> tensor<4x10xf32>
    %2 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<10x4xf32>) -> tensor<4x10xf32>
    %3 = stablehlo.select %0, %2, %1 : tensor<4x10xi1>, tensor<4x10xf32>
    return %3 : tensor<4x10xf32>
  }
  func.func private @softplus_4(%arg0: tensor<4x10xf32>) -> tensor<4x10xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<4x10xf32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<4x10xf32>
    %4 = stablehlo.compare NE, %3, %3, FLOAT : (tensor<4x10xf32>, tensor<4x10xf32>) -> tensor<4x10xi1>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
    %6 = stablehlo.add %arg0, %5 : tensor<4x10xf32>
    %7 = stablehlo.abs %3 : tensor<4x10xf32>
    %8 = stablehlo.negate %7 : tensor<4x10xf32>
    %9 = stablehlo.exponential %8 : tensor<4x10xf32>
    %10 = stablehlo.log_plus_one %9 : tensor<4x10xf32>
    %11 = stablehlo.add %1, %10 : tensor<4x10xf32>
    %12 = stablehlo.select %4, %6, %11 : tensor<4x10xi1>, tensor<4x10xf32>
    return %12 : tensor<4x10xf32>
  }
  func.func private @_uniform_5(%arg0: tensor<4x2xui32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<4xf32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.convert %arg2 : tensor<f32>
    %2 = stablehlo.slice %arg0 [0:4, 0:1] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %3 = stablehlo.reshape %2 : (tensor<4x1xui32>) -> tensor<4xui32>
    %4 = stablehlo.slice %arg0 [0:4, 1:2] : (tensor<4x2xui32>) -> tensor<4x1xui32>
    %5 = stablehlo.reshape %4 : (tensor<4x1xui32>) -> tensor<4xui32>
    %c = stablehlo.constant dense<0> : tensor<ui32>
    %c_0 = stablehlo.constant dense<0> : tensor<ui32>
    %c_1 = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_2 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %6 = stablehlo.xor %3, %5 : tensor<4xui32>
    %c_3 = stablehlo.constant dense<466688986> : tensor<ui32>
    %7 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %8 = stablehlo.xor %6, %7 : tensor<4xui32>
    %9 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %10 = stablehlo.add %9, %3 : tensor<4xui32>
    %11 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %12 = stablehlo.add %11, %5 : tensor<4xui32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %13:9 = stablehlo.while(%iterArg = %c_5, %iterArg_8 = %c_4, %iterArg_9 = %10, %iterArg_10 = %12, %iterArg_11 = %5, %iterArg_12 = %8, %iterArg_13 = %3, %iterArg_14 = %c_1, %iterArg_15 = %c_2) : tensor<i32>, tensor<i32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_16 = stablehlo.constant dense<5> : tensor<i32>
      %29 = stablehlo.compare LT, %iterArg, %c_16, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %29 : tensor<i1>
    } do {
      %c_16 = stablehlo.constant dense<1> : tensor<i32>
      %29 = stablehlo.add %iterArg_8, %c_16 : tensor<i32>
      %30 = stablehlo.slice %iterArg_14 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
      %31 = stablehlo.reshape %30 : (tensor<1xui32>) -> tensor<ui32>
      %32 = stablehlo.slice %iterArg_14 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
      %33 = stablehlo.reshape %32 : (tensor<1xui32>) -> tensor<ui32>
      %34 = stablehlo.slice %iterArg_14 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
      %35 = stablehlo.reshape %34 : (tensor<1xui32>) -> tensor<ui32>
      %36 = stablehlo.slice %iterArg_14 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
      %37 = stablehlo.reshape %36 : (tensor<1xui32>) -> tensor<ui32>
      %38 = stablehlo.add %iterArg_9, %iterArg_10 : tensor<4xui32>
      %39 = stablehlo.broadcast_in_dim %31, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %40 = stablehlo.shift_left %iterArg_10, %39 : tensor<4xui32>
      %c_17 = stablehlo.constant dense<32> : tensor<ui32>
      %41 = stablehlo.subtract %c_17, %31 : tensor<ui32>
      %42 = stablehlo.broadcast_in_dim %41, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %43 = stablehlo.shift_right_logical %iterArg_10, %42 : tensor<4xui32>
      %44 = stablehlo.or %40, %43 : tensor<4xui32>
      %45 = stablehlo.xor %38, %44 : tensor<4xui32>
      %46 = stablehlo.add %38, %45 : tensor<4xui32>
      %47 = stablehlo.broadcast_in_dim %33, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %48 = stablehlo.shift_left %45, %47 : tensor<4xui32>
      %c_18 = stablehlo.constant dense<32> : tensor<ui32>
      %49 = stablehlo.subtract %c_18, %33 : tensor<ui32>
      %50 = stablehlo.broadcast_in_dim %49, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %51 = stablehlo.shift_right_logical %45, %50 : tensor<4xui32>
      %52 = stablehlo.or %48, %51 : tensor<4xui32>
      %53 = stablehlo.xor %46, %52 : tensor<4xui32>
      %54 = stablehlo.add %46, %53 : tensor<4xui32>
      %55 = stablehlo.broadcast_in_dim %35, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %56 = stablehlo.shift_left %53, %55 : tensor<4xui32>
      %c_19 = stablehlo.constant dense<32> : tensor<ui32>
      %57 = stablehlo.subtract %c_19, %35 : tensor<ui32>
      %58 = stablehlo.broadcast_in_dim %57, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %59 = stablehlo.shift_right_logical %53, %58 : tensor<4xui32>
      %60 = stablehlo.or %56, %59 : tensor<4xui32>
      %61 = stablehlo.xor %54, %60 : tensor<4xui32>
      %62 = stablehlo.add %54, %61 : tensor<4xui32>
      %63 = stablehlo.broadcast_in_dim %37, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %64 = stablehlo.shift_left %61, %63 : tensor<4xui32>
      %c_20 = stablehlo.constant dense<32> : tensor<ui32>
      %65 = stablehlo.subtract %c_20, %37 : tensor<ui32>
      %66 = stablehlo.broadcast_in_dim %65, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %67 = stablehlo.shift_right_logical %61, %66 : tensor<4xui32>
      %68 = stablehlo.or %64, %67 : tensor<4xui32>
      %69 = stablehlo.xor %62, %68 : tensor<4xui32>
      %70 = stablehlo.add %62, %iterArg_11 : tensor<4xui32>
      %71 = stablehlo.add %69, %iterArg_12 : tensor<4xui32>
      %c_21 = stablehlo.constant dense<1> : tensor<i32>
      %72 = stablehlo.add %iterArg_8, %c_21 : tensor<i32>
      %73 = stablehlo.convert %72 : (tensor<i32>) -> tensor<ui32>
      %74 = stablehlo.broadcast_in_dim %73, dims = [] : (tensor<ui32>) -> tensor<4xui32>
      %75 = stablehlo.add %71, %74 : tensor<4xui32>
      %c_22 = stablehlo.constant dense<1> : tensor<i32>
      %76 = stablehlo.add %iterArg, %c_22 : tensor<i32>
      stablehlo.return %76, %29, %70, %75, %iterArg_12, %iterArg_13, %iterArg_11, %iterArg_15, %iterArg_14 : tensor<i32>, tensor<i32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>
    }
    %14 = stablehlo.xor %13#2, %13#3 : tensor<4xui32>
    %c_6 = stablehlo.constant dense<9> : tensor<ui32>
    %15 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %16 = stablehlo.shift_right_logical %14, %15 : tensor<4xui32>
    %c_7 = stablehlo.constant dense<1065353216> : tensor<ui32>
    %17 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<ui32>) -> tensor<4xui32>
    %18 = stablehlo.or %16, %17 : tensor<4xui32>
    %19 = stablehlo.bitcast_convert %18 : (tensor<4xui32>) -> tensor<4xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %21 = stablehlo.subtract %19, %20 : tensor<4xf32>
    %22 = stablehlo.subtract %1, %0 : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %24 = stablehlo.multiply %21, %23 : tensor<4xf32>
    %25 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %26 = stablehlo.add %24, %25 : tensor<4xf32>
    %27 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %28 = stablehlo.maximum %27, %26 : tensor<4xf32>
    return %28 : tensor<4xf32>
  }
  func.func private @_where_6(%arg0: tensor<4xi1>, %arg1: tensor<4x3xf32>, %arg2: tensor<4x3xf32>) -> tensor<4x3xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<4xi1>) -> tensor<4x3xi1>
    %1 = stablehlo.select %0, %arg1, %arg2 : tensor<4x3xi1>, tensor<4x3xf32>
    return %1 : tensor<4x3xf32>
  }
}
