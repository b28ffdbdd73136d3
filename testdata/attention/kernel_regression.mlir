module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<100x16xbf16>, %arg1: tensor<700x16xbf16>, %arg2: tensor<700x8xbf16>) -> (tensor<100x8xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<700x16xbf16>) -> tensor<16x700xbf16>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<100x16xbf16>, tensor<16x700xbf16>) -> tensor<100x700xbf16>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<bf16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<bf16>) -> tensor<100x700xbf16>
    %3 = stablehlo.subtract %1, %2 : tensor<100x700xbf16>
    %4 = stablehlo.exponential %3 : tensor<100x700xbf16>
    %5 = stablehlo.dot_general %4, %arg2, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<100x700xbf16>, tensor<700x8xbf16>) -> tensor<100x8xbf16>
    return %5 : tensor<100x8xbf16>
  }
}
