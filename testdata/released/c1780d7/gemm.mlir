module {
  func.func @main(%arg0: tensor<2x2xf32> {hlo.range = [0.000000e+00, 8.000000e+00]}, %arg1: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
    %0 = stablehlo.composite "hlo.gemm" %arg0, %arg1 {composite_attributes = {alpha = 2.000000e+00 : f64}, decomposition = @gemm_0} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = stablehlo.add %arg0, %arg1 : tensor<2x2xf32>
    %2 = stablehlo.negate %1 : tensor<2x2xf32>
    return %0, %2 : tensor<2x2xf32>, tensor<2x2xf32>
  }
  func.func private @gemm_0(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<2x2xf32>
    %1 = stablehlo.multiply %0, %cst : tensor<2x2xf32>
    return %1 : tensor<2x2xf32>
  }
}
