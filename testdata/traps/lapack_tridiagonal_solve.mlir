// trap: A zero on the diagonal needs a swap of rows, and is an error only if the matrix is singular. The expected values are XLA's.
// input: dense<[0.0, 2.0, 1.0]> : tensor<3xf64>
// input: dense<[0.0, 1.0, 4.0]> : tensor<3xf64>
// input: dense<[3.0, -1.0, 0.0]> : tensor<3xf64>
// input: dense<[0.0, 0.0, 0.0]> : tensor<3xf64>
// input: dense<[[2.0, -1.0], [-4.0, 5.0], [1.0, 7.0]]> : tensor<3x2xf64>
// expect: dense<[[-2.291666666666667, 3.583333333333333], [0.6666666666666666, -0.3333333333333333], [0.08333333333333334, 1.8333333333333333]]> : tensor<3x2xf64>
// expect: dense<0> : tensor<i32>
// expect: dense<3> : tensor<i32>
// expect: dense<[[-2.291666666666667, 3.583333333333333], [0.6666666666666666, -0.3333333333333333], [0.08333333333333334, 1.8333333333333333]]> : tensor<3x2xf64>
func.func @main(%below: tensor<3xf64>, %diagonal: tensor<3xf64>, %above: tensor<3xf64>, %zero: tensor<3xf64>, %b: tensor<3x2xf64>) -> (tensor<3x2xf64>, tensor<i32>, tensor<i32>, tensor<3x2xf64>) {
  %x:5 = stablehlo.custom_call @lapack_dgtsv_ffi(%below, %diagonal, %above, %b) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3x2xf64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3x2xf64>, tensor<i32>)
  %s:5 = stablehlo.custom_call @lapack_dgtsv_ffi(%below, %zero, %above, %b) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3x2xf64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3x2xf64>, tensor<i32>)
  %p = stablehlo.custom_call @tridiagonal_solve_perturbed_ffi(%below, %diagonal, %above, %b) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>]}
    : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3x2xf64>) -> (tensor<3x2xf64>)
  return %x#3, %x#4, %s#4, %p#0 : tensor<3x2xf64>, tensor<i32>, tensor<i32>, tensor<3x2xf64>
}
