module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<100x32xbf16>, %arg1: tensor<900x32xbf16>) -> (tensor<100xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.multiply %arg1, %arg1 : tensor<900x32xbf16>
    %1 = stablehlo.convert %0 : (tensor<900x32xbf16>) -> tensor<900x32xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<900x32xf32>, tensor<f32>) -> tensor<900xf32>
    %3 = stablehlo.convert %2 : (tensor<900xf32>) -> tensor<900xbf16>
    %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<bf16>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<bf16>) -> tensor<100x32xbf16>
    %5 = stablehlo.multiply %4, %arg0 : tensor<100x32xbf16>
    %6 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<900x32xbf16>) -> tensor<32x900xbf16>
    %7 = stablehlo.dot_general %5, %6, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<100x32xbf16>, tensor<32x900xbf16>) -> tensor<100x900xbf16>
    %8 = stablehlo.broadcast_in_dim %3, dims = [1] : (tensor<900xbf16>) -> tensor<1x900xbf16>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1] : (tensor<1x900xbf16>) -> tensor<100x900xbf16>
    %10 = stablehlo.subtract %9, %7 : tensor<100x900xbf16>
    %cst_1 = stablehlo.constant dense<0x7F80> : tensor<bf16>
    %11 = stablehlo.reduce(%10 init: %cst_1) applies stablehlo.minimum across dimensions = [1] : (tensor<100x900xbf16>, tensor<bf16>) -> tensor<100xbf16>
    return %11 : tensor<100xbf16>
  }
}
