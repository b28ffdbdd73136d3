// trap: a BCSR matrix may have an empty row, and padding after its last one.
// input: dense<[2.0, 3.0, 4.0, 99.0]> : tensor<4xf32>
// input: dense<[0, 2, 2, 3]> : tensor<4xi32>
// input: dense<[0, 1, 1, 2]> : tensor<4xi32>
// input: dense<[[1.0, 10.0], [100.0, 1000.0]]> : tensor<2x2xf32>
// expect: dense<[[302.0, 3020.0], [0.0, 0.0], [400.0, 4000.0]]> : tensor<3x2xf32>
func.func @main(%values: tensor<4xf32>, %starts: tensor<4xi32>, %columns: tensor<4xi32>, %x: tensor<2x2xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%values, %starts, %columns, %x) : (tensor<4xf32>, tensor<4xi32>, tensor<4xi32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
