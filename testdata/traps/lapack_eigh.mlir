// trap: The signs of eigenvectors come from the sweeps that LAPACK makes, and only one triangle is read. The expected values are XLA's.
// input: dense<[[2.0, -1.0, 3.0], [-4.0, 5.0, 1.0], [1.0, 7.0, -6.0]]> : tensor<3x3xf32>
// input: dense<[[(1.0, 2.0), (-0.0, -3.0), (2.0, 0.0)], [(4.0, -1.0), (2.0, 1.0), (-1.0, 5.0)], [(-2.0, 0.0), (3.0, 3.0), (6.0, -4.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[[-0.22475392, 0.89177287, -0.39271718], [-0.46031058, 0.25805542, 0.8494241], [0.8588361, 0.37168333, 0.35249352]]> : tensor<3x3xf32>
// expect: dense<[-10.013487, 1.2592978, 9.7541895]> : tensor<3xf32>
// expect: dense<0> : tensor<i32>
// expect: dense<[[(-0.455454446466489, -0.21336000803692773), (-0.7758253311140084, -0.18909823488197608), (0.32930152448166855, 0.03059694927269837)], [(-0.234552794180099, 0.7460439548266395), (-0.021800176687277406, -0.2691955863275651), (-0.09835737214998785, 0.5529807592953357)], [(-0.3680246708759098, 0.0), (0.5379548324576353, 0.0), (0.7583946465146993, 0.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[-2.297986295625325, 0.6541452113360475, 10.643841084289278]> : tensor<3xf64>
// expect: dense<0> : tensor<i32>
func.func @main(%a: tensor<3x3xf32>, %z: tensor<3x3xcomplex<f64>>) -> (tensor<3x3xf32>, tensor<3xf32>, tensor<i32>, tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<i32>) {
  %s:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%a) {api_version = 4 : i32, backend_config = {mode = 86 : ui8, uplo = 76 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3xf32>, tensor<i32>)
  %h:3 = stablehlo.custom_call @lapack_zheevd_ffi(%z) {api_version = 4 : i32, backend_config = {mode = 86 : ui8, uplo = 85 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<i32>)
  return %s#0, %s#1, %s#2, %h#0, %h#1, %h#2 : tensor<3x3xf32>, tensor<3xf32>, tensor<i32>, tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<i32>
}
