module @jit_gru_beam_search attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<11x24xf32>, %arg1: tensor<8x11xf32>, %arg2: tensor<8x24xf32>, %arg3: tensor<8xf32>) -> (tensor<3x5xi32> {jax.result_info = "result[0]"}, tensor<3xf32> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.broadcast_in_dim %arg3, dims = [1] : (tensor<8xf32>) -> tensor<1x8xf32>
    %1 = stablehlo.reshape %0 : (tensor<1x8xf32>) -> tensor<1x1x1x8xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2, 3] : (tensor<1x1x1x8xf32>) -> tensor<3x1x1x8xf32>
    %3 = stablehlo.reshape %2 : (tensor<3x1x1x8xf32>) -> tensor<3x8xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %4 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3x5xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %5 = call @_one_hot(%c_0) : (tensor<i32>) -> tensor<3xf32>
    %6 = stablehlo.log %5 : tensor<3xf32>
    %7 = stablehlo.iota dim = 0 : tensor<5xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %8:8 = stablehlo.while(%iterArg = %7, %iterArg_2 = %arg0, %iterArg_3 = %arg2, %iterArg_4 = %arg1, %iterArg_5 = %c_1, %iterArg_6 = %3, %iterArg_7 = %4, %iterArg_8 = %6) : tensor<5xi32>, tensor<11x24xf32>, tensor<8x24xf32>, tensor<8x11xf32>, tensor<i32>, tensor<3x8xf32>, tensor<3x5xi32>, tensor<3xf32>
    cond {
      %c_9 = stablehlo.constant dense<5> : tensor<i32>
      %9 = stablehlo.compare LT, %iterArg_5, %c_9, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %9 : tensor<i1>
    } do {
      %9 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_5) : (tensor<5xi32>, tensor<i32>) -> tensor<i32>
      %c_9 = stablehlo.constant dense<0> : tensor<i32>
      %10 = stablehlo.compare GT, %9, %c_9, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_10 = stablehlo.constant dense<1> : tensor<i32>
      %11 = stablehlo.subtract %9, %c_10 : tensor<i32>
      %c_11 = stablehlo.constant dense<0> : tensor<i32>
      %c_12 = stablehlo.constant dense<0> : tensor<i32>
      %12 = stablehlo.compare LT, %c_11, %c_12, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_13 = stablehlo.constant dense<0> : tensor<i32>
      %c_14 = stablehlo.constant dense<3> : tensor<i32>
      %13 = stablehlo.add %c_13, %c_14 : tensor<i32>
      %c_15 = stablehlo.constant dense<0> : tensor<i32>
      %14 = stablehlo.select %12, %13, %c_15 : tensor<i1>, tensor<i32>
      %c_16 = stablehlo.constant dense<0> : tensor<i32>
      %15 = stablehlo.compare LT, %11, %c_16, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_17 = stablehlo.constant dense<5> : tensor<i32>
      %16 = stablehlo.add %11, %c_17 : tensor<i32>
      %17 = stablehlo.select %15, %16, %11 : tensor<i1>, tensor<i32>
      %18 = stablehlo.dynamic_slice %iterArg_7, %14, %17, sizes = [3, 1] : (tensor<3x5xi32>, tensor<i32>, tensor<i32>) -> tensor<3x1xi32>
      %19 = stablehlo.reshape %18 : (tensor<3x1xi32>) -> tensor<3xi32>
      %c_18 = stablehlo.constant dense<1> : tensor<i32>
      %20 = func.call @_where(%10, %19, %c_18) : (tensor<i1>, tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
      %c_19 = stablehlo.constant dense<0> : tensor<i32>
      %21 = stablehlo.broadcast_in_dim %c_19, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %22 = stablehlo.compare LT, %20, %21, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
      %c_20 = stablehlo.constant dense<11> : tensor<i32>
      %23 = stablehlo.broadcast_in_dim %c_20, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %24 = stablehlo.add %20, %23 : tensor<3xi32>
      %25 = stablehlo.select %22, %24, %20 : tensor<3xi1>, tensor<3xi32>
      %26 = stablehlo.broadcast_in_dim %25, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
      %27 = "stablehlo.gather"(%iterArg_2, %26) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 24>}> : (tensor<11x24xf32>, tensor<3x1xi32>) -> tensor<3x24xf32>
      %28 = stablehlo.slice %27 [0:3, 0:8] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %29 = stablehlo.slice %27 [0:3, 8:16] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %30 = stablehlo.slice %27 [0:3, 16:24] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %31 = stablehlo.dot_general %iterArg_6, %iterArg_3, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x8xf32>, tensor<8x24xf32>) -> tensor<3x24xf32>
      %32 = stablehlo.slice %31 [0:3, 0:8] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %33 = stablehlo.slice %31 [0:3, 8:16] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %34 = stablehlo.slice %31 [0:3, 16:24] : (tensor<3x24xf32>) -> tensor<3x8xf32>
      %35 = stablehlo.add %28, %32 : tensor<3x8xf32>
      %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %36 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x8xf32>
      %37 = stablehlo.negate %35 : tensor<3x8xf32>
      %38 = stablehlo.exponential %37 : tensor<3x8xf32>
      %39 = stablehlo.add %36, %38 : tensor<3x8xf32>
      %40 = stablehlo.divide %36, %39 : tensor<3x8xf32>
      %41 = stablehlo.multiply %40, %34 : tensor<3x8xf32>
      %42 = stablehlo.add %30, %41 : tensor<3x8xf32>
      %43 = stablehlo.tanh %42 : tensor<3x8xf32>
      %44 = stablehlo.add %29, %33 : tensor<3x8xf32>
      %cst_21 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %45 = stablehlo.broadcast_in_dim %cst_21, dims = [] : (tensor<f32>) -> tensor<3x8xf32>
      %46 = stablehlo.negate %44 : tensor<3x8xf32>
      %47 = stablehlo.exponential %46 : tensor<3x8xf32>
      %48 = stablehlo.add %45, %47 : tensor<3x8xf32>
      %49 = stablehlo.divide %45, %48 : tensor<3x8xf32>
      %50 = stablehlo.subtract %43, %iterArg_6 : tensor<3x8xf32>
      %51 = stablehlo.multiply %49, %50 : tensor<3x8xf32>
      %52 = stablehlo.add %iterArg_6, %51 : tensor<3x8xf32>
      %c_22 = stablehlo.constant dense<0> : tensor<i32>
      %53 = func.call @_one_hot_0(%c_22) : (tensor<i32>) -> tensor<11xf32>
      %54 = stablehlo.log %53 : tensor<11xf32>
      %55 = stablehlo.broadcast_in_dim %20, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
      %c_23 = stablehlo.constant dense<0> : tensor<i32>
      %56 = stablehlo.broadcast_in_dim %c_23, dims = [] : (tensor<i32>) -> tensor<3x1xi32>
      %57 = stablehlo.compare EQ, %55, %56, SIGNED : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x1xi1>
      %58 = stablehlo.dot_general %52, %iterArg_4, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x8xf32>, tensor<8x11xf32>) -> tensor<3x11xf32>
      %59 = func.call @log_softmax(%58) : (tensor<3x11xf32>) -> tensor<3x11xf32>
      %60 = func.call @_where_1(%57, %54, %59) : (tensor<3x1xi1>, tensor<11xf32>, tensor<3x11xf32>) -> tensor<3x11xf32>
      %61 = stablehlo.broadcast_in_dim %iterArg_8, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
      %62 = stablehlo.broadcast_in_dim %61, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x11xf32>
      %63 = stablehlo.add %62, %60 : tensor<3x11xf32>
      %64 = stablehlo.reshape %63 : (tensor<3x11xf32>) -> tensor<33xf32>
      %values, %indices = chlo.top_k(%64, k = 3) : tensor<33xf32> -> (tensor<3xf32>, tensor<3xi32>)
      %c_24 = stablehlo.constant dense<11> : tensor<i32>
      %65:2 = func.call @divmod(%indices, %c_24) : (tensor<3xi32>, tensor<i32>) -> (tensor<3xi32>, tensor<3xi32>)
      %c_25 = stablehlo.constant dense<0> : tensor<i32>
      %66 = stablehlo.broadcast_in_dim %c_25, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %67 = stablehlo.compare LT, %65#0, %66, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
      %c_26 = stablehlo.constant dense<3> : tensor<i32>
      %68 = stablehlo.broadcast_in_dim %c_26, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %69 = stablehlo.add %65#0, %68 : tensor<3xi32>
      %70 = stablehlo.select %67, %69, %65#0 : tensor<3xi1>, tensor<3xi32>
      %71 = stablehlo.broadcast_in_dim %70, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
      %72 = "stablehlo.gather"(%52, %71) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 8>}> : (tensor<3x8xf32>, tensor<3x1xi32>) -> tensor<3x8xf32>
      %c_27 = stablehlo.constant dense<0> : tensor<i32>
      %73 = stablehlo.broadcast_in_dim %c_27, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %74 = stablehlo.compare LT, %65#0, %73, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
      %c_28 = stablehlo.constant dense<3> : tensor<i32>
      %75 = stablehlo.broadcast_in_dim %c_28, dims = [] : (tensor<i32>) -> tensor<3xi32>
      %76 = stablehlo.add %65#0, %75 : tensor<3xi32>
      %77 = stablehlo.select %74, %76, %65#0 : tensor<3xi1>, tensor<3xi32>
      %78 = stablehlo.broadcast_in_dim %77, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
      %79 = "stablehlo.gather"(%iterArg_7, %78) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 5>}> : (tensor<3x5xi32>, tensor<3x1xi32>) -> tensor<3x5xi32>
      %c_29 = stablehlo.constant dense<0> : tensor<i32>
      %80 = stablehlo.compare LT, %9, %c_29, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_30 = stablehlo.constant dense<5> : tensor<i32>
      %81 = stablehlo.add %9, %c_30 : tensor<i32>
      %82 = stablehlo.select %80, %81, %9 : tensor<i1>, tensor<i32>
      %83 = stablehlo.broadcast_in_dim %82, dims = [] : (tensor<i32>) -> tensor<1xi32>
      %84 = "stablehlo.scatter"(%79, %83, %65#1) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
      ^bb0(%arg4: tensor<i32>, %arg5: tensor<i32>):
        stablehlo.return %arg5 : tensor<i32>
      }) : (tensor<3x5xi32>, tensor<1xi32>, tensor<3xi32>) -> tensor<3x5xi32>
      %c_31 = stablehlo.constant dense<1> : tensor<i32>
      %85 = stablehlo.add %iterArg_5, %c_31 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_2, %iterArg_3, %iterArg_4, %85, %72, %84, %values : tensor<5xi32>, tensor<11x24xf32>, tensor<8x24xf32>, tensor<8x11xf32>, tensor<i32>, tensor<3x8xf32>, tensor<3x5xi32>, tensor<3xf32>
    }
    return %8#6, %8#7 : tensor<3x5xi32>, tensor<3xf32>
  }
  func.func private @_one_hot(%arg0: tensor<i32>) -> tensor<3xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %1 = stablehlo.iota dim = 0 : tensor<3xi32>
    %2 = stablehlo.convert %0 : tensor<1xi32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<1xi32>) -> tensor<3xi32>
    %4 = stablehlo.compare EQ, %3, %1, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %5 = stablehlo.convert %4 : (tensor<3xi1>) -> tensor<3xf32>
    return %5 : tensor<3xf32>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<5xi32>, %arg1: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.dynamic_slice %arg0, %arg1, sizes = [1] : (tensor<5xi32>, tensor<i32>) -> tensor<1xi32>
    %1 = stablehlo.reshape %0 : (tensor<1xi32>) -> tensor<i32>
    return %1 : tensor<i32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<3xi32>, %arg2: tensor<i32>) -> tensor<3xi32> {
    %0 = stablehlo.convert %arg2 : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<3xi32>
    return %2 : tensor<3xi32>
  }
  func.func private @_one_hot_0(%arg0: tensor<i32>) -> tensor<11xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %1 = stablehlo.iota dim = 0 : tensor<11xi32>
    %2 = stablehlo.convert %0 : tensor<1xi32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<1xi32>) -> tensor<11xi32>
    %4 = stablehlo.compare EQ, %3, %1, SIGNED : (tensor<11xi32>, tensor<11xi32>) -> tensor<11xi1>
    %5 = stablehlo.convert %4 : (tensor<11xi1>) -> tensor<11xf32>
    return %5 : tensor<11xf32>
  }
  func.func private @log_softmax(%arg0: tensor<3x11xf32>) -> tensor<3x11xf32> {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [1] : (tensor<3x11xf32>, tensor<f32>) -> tensor<3xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<3xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x11xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<3x11xf32>
    %6 = stablehlo.exponential %5 : tensor<3x11xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [1] : (tensor<3x11xf32>, tensor<f32>) -> tensor<3xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
    %9 = stablehlo.log %8 : tensor<3x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x11xf32>
    %11 = stablehlo.subtract %5, %10 : tensor<3x11xf32>
    return %11 : tensor<3x11xf32>
  }
  func.func private @_where_1(%arg0: tensor<3x1xi1>, %arg1: tensor<11xf32>, %arg2: tensor<3x11xf32>) -> tensor<3x11xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [0, 1] : (tensor<3x1xi1>) -> tensor<3x11xi1>
    %1 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<11xf32>) -> tensor<3x11xf32>
    %2 = stablehlo.select %0, %1, %arg2 : tensor<3x11xi1>, tensor<3x11xf32>
    return %2 : tensor<3x11xf32>
  }
  func.func private @divmod(%arg0: tensor<3xi32>, %arg1: tensor<i32>) -> (tensor<3xi32>, tensor<3xi32>) {
    %0 = stablehlo.convert %arg1 : tensor<i32>
    %1 = call @floor_divide(%arg0, %0) : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
    %2 = call @remainder(%arg0, %0) : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
    return %1, %2 : tensor<3xi32>, tensor<3xi32>
  }
  func.func private @floor_divide(%arg0: tensor<3xi32>, %arg1: tensor<i32>) -> tensor<3xi32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %1 = stablehlo.divide %arg0, %0 : tensor<3xi32>
    %2 = stablehlo.sign %arg0 : tensor<3xi32>
    %3 = stablehlo.sign %arg1 : tensor<i32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %5 = stablehlo.compare NE, %2, %4, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %6 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %7 = stablehlo.remainder %arg0, %6 : tensor<3xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %8 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %9 = stablehlo.compare NE, %7, %8, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %10 = stablehlo.and %5, %9 : tensor<3xi1>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %11 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %12 = stablehlo.subtract %1, %11 : tensor<3xi32>
    %13 = call @_where_2(%10, %12, %1) : (tensor<3xi1>, tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
    return %13 : tensor<3xi32>
  }
  func.func private @_where_2(%arg0: tensor<3xi1>, %arg1: tensor<3xi32>, %arg2: tensor<3xi32>) -> tensor<3xi32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<3xi1>, tensor<3xi32>
    return %0 : tensor<3xi32>
  }
  func.func private @remainder(%arg0: tensor<3xi32>, %arg1: tensor<i32>) -> tensor<3xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.compare EQ, %arg1, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %1 = call @_where_3(%0, %c_0, %arg1) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %3 = stablehlo.remainder %arg0, %2 : tensor<3xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %4 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %5 = stablehlo.compare NE, %3, %4, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %7 = stablehlo.compare LT, %3, %6, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %8 = stablehlo.compare LT, %1, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %9 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<i1>) -> tensor<3xi1>
    %10 = stablehlo.compare NE, %7, %9, UNSIGNED : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
    %11 = stablehlo.and %10, %5 : tensor<3xi1>
    %12 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %13 = stablehlo.add %3, %12 : tensor<3xi32>
    %14 = stablehlo.select %11, %13, %3 : tensor<3xi1>, tensor<3xi32>
    return %14 : tensor<3xi32>
  }
  func.func private @_where_3(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
}
