// trap: mhlo.topk may ask for the smallest, ApproxTopK may reduce any axis, and ties keep their order in both.
// input: dense<[[3.0, 1.0, 1.0], [0.5, 7.0, -2.0], [3.0, 0.0, 4.0]]> : tensor<3x3xf32>
// expect: dense<[[1.0, 1.0], [-2.0, 0.5], [0.0, 3.0]]> : tensor<3x2xf32>
// expect: dense<[[1, 2], [2, 0], [1, 0]]> : tensor<3x2xi32>
// expect: dense<[[3.0, 7.0, 4.0], [3.0, 1.0, 1.0]]> : tensor<2x3xf32>
// expect: dense<[[0, 1, 2], [2, 0, 0]]> : tensor<2x3xi32>
func.func @main(%x: tensor<3x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xi32>, tensor<2x3xf32>, tensor<2x3xi32>) {
  %least:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 2 : i64, largest = false}} : (tensor<3x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xi32>)
  %places = stablehlo.iota dim = 0 : tensor<3x3xi32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %nowhere = stablehlo.constant dense<-1> : tensor<i32>
  %most:2 = stablehlo.custom_call @ApproxTopK(%x, %places, %lowest, %nowhere) {called_computations = [@greater], mhlo.backend_config = {aggregate_to_topk = true, recall_target = 0.95 : f32, reduction_dim = 0 : i64, reduction_input_size_override = -1 : i64, top_k = 2 : i64}} : (tensor<3x3xf32>, tensor<3x3xi32>, tensor<f32>, tensor<i32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %least#0, %least#1, %most#0, %most#1 : tensor<3x2xf32>, tensor<3x2xi32>, tensor<2x3xf32>, tensor<2x3xi32>
}
func.func private @greater(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<i1> {
  %0 = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}
