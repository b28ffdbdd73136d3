// trap: The upper triangle is reduced from its last column, and a complex subdiagonal is made real. The expected values are XLA's.
// input: dense<[[2.0, -1.0, 3.0], [-4.0, 5.0, 1.0], [1.0, 7.0, -6.0]]> : tensor<3x3xf64>
// input: dense<[[(1.0, 2.0), (-0.0, -3.0), (2.0, 0.0)], [(4.0, -1.0), (2.0, 1.0), (-1.0, 5.0)], [(-2.0, 0.0), (3.0, 3.0), (6.0, -4.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[[2.0, 1.6977493752543307, 2.6678918753996625], [4.123105625617661, 2.4705882352941195, -3.11764705882353], [-0.12310562561766053, -9.11764705882353, -3.4705882352941178]]> : tensor<3x3xf64>
// expect: dense<[1.970142500145332, 0.0]> : tensor<2xf64>
// expect: dense<0> : tensor<i32>
// expect: dense<[[(-0.8666666666666663, 0.0), (-1.9102065042525869, 0.0), (-0.19348155242227433, -0.14935526806994917)], [(4.0, -1.0), (3.8666666666666654, 0.0), (5.477225575051662, 0.0)], [(-2.0, 0.0), (3.0, 3.0), (6.0, 0.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[-0.8666666666666663, 3.8666666666666654, 6.0]> : tensor<3xf64>
// expect: dense<[-1.9102065042525869, 5.477225575051662]> : tensor<2xf64>
// expect: dense<[(1.967795025516992, 0.25173952527278026), (1.1825741858350554, -0.9128709291752767)]> : tensor<2xcomplex<f64>>
// expect: dense<0> : tensor<i32>
func.func @main(%a: tensor<3x3xf64>, %z: tensor<3x3xcomplex<f64>>) -> (tensor<3x3xf64>, tensor<2xf64>, tensor<i32>, tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<2xf64>, tensor<2xcomplex<f64>>, tensor<i32>) {
  %h:3 = stablehlo.custom_call @lapack_dgehrd_ffi(%a) {api_version = 4 : i32, backend_config = {high = 3 : i32, low = 1 : i32},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<2xf64>, tensor<i32>)
  %t:5 = stablehlo.custom_call @lapack_zhetrd_ffi(%z) {api_version = 4 : i32, backend_config = {uplo = 85 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<2xf64>, tensor<2xcomplex<f64>>, tensor<i32>)
  return %h#0, %h#1, %h#2, %t#0, %t#1, %t#2, %t#3, %t#4 : tensor<3x3xf64>, tensor<2xf64>, tensor<i32>, tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<2xf64>, tensor<2xcomplex<f64>>, tensor<i32>
}
