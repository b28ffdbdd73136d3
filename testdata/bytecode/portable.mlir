module @sampler attributes {mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x3xf32> {jax.arg_info = "x"} loc("x"), %arg1: tensor<2x1xi32> loc("rows")) -> (tensor<2xf32> {jax.result_info = "sum"}, tensor<10xi1>) {
    %cst = stablehlo.constant dense<[[1.5, -2.0, 0.25], [4.0, 8.0, -16.0]]> : tensor<2x3xf32>
    %mask = stablehlo.constant dense<[true, false, false, true, true, false, true, false, false, true]> : tensor<10xi1>
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %0 = stablehlo.dot_general %arg0, %cst, contracting_dims = [1] x [1], precision = [HIGH, DEFAULT] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2xf32> loc(callsite("dot"("layers.py":12:8) at "model.py":40:2))
    %1 = "stablehlo.gather"(%0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 2>}> : (tensor<2x2xf32>, tensor<2x1xi32>) -> tensor<2x2xf32> loc(fused["gather", "model.py":41:2])
    %2 = call @rectify(%1) : (tensor<2x2xf32>) -> tensor<2x2xf32>
    %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x2xf32>, tensor<f32>) -> tensor<2xf32>
    %4 = stablehlo.while(%state = %3) : tensor<2xf32>
    cond {
      %no = stablehlo.compare GT, %zero, %zero, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %no : tensor<i1>
    } do {
      %5 = stablehlo.multiply %state, %3 : tensor<2xf32>
      stablehlo.return %5 : tensor<2xf32>
    }
    return %4, %mask : tensor<2xf32>, tensor<10xi1>
  }
  func.func private @rectify(%arg0: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %0 = stablehlo.exponential %arg0 {note = {count = -3 : i8, ratio = 0.5 : bf16}} : tensor<2x2xf32>
    %1 = stablehlo.minimum %0, %arg0 : tensor<2x2xf32>
    return %1 : tensor<2x2xf32>
  }
  func.func private @declared(tensor<?xcomplex<f32>, #stablehlo.bounds<4>>, tuple<!stablehlo.token, tensor<ui4>>)
}
