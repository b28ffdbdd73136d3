// trap: The signs of singular vectors depend on the shape, and equal values come in the order that LAPACK's sorts leave. The expected values are XLA's.
// input: dense<[[2.0, -1.0, 3.0, 4.0], [-4.0, 5.0, 1.0, 2.0], [1.0, 7.0, -6.0, 3.0]]> : tensor<3x4xf64>
// input: dense<[[(1.0, 2.0), (-0.0, -3.0)], [(4.0, -1.0), (2.0, 1.0)], [(-2.0, 0.0), (3.0, 3.0)], [(0.0, 5.0), (1.0, 0.0)]]> : tensor<4x2xcomplex<f64>>
// input: dense<[[2.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 2.0]]> : tensor<3x3xf64>
// expect: dense<[10.556485776797457, 5.743180518275653, 5.1552386539104065]> : tensor<3xf64>
// expect: dense<[[0.1313016897400215, 0.5531345340326904, -0.822679800123872], [-0.4276815214716192, 0.7802708650413743, 0.45636158181786834], [-0.8943424302039662, -0.29192390177583005, -0.33901630212843714]]> : tensor<3x3xf64>
// expect: dense<[[0.10221081693058354, -0.8080441246152726, 0.5051186769646654, -0.2854343422901068], [-0.40164823072086286, 0.22718291277654482, 0.7297729654252286, 0.5044779894461533], [-0.7390195654196897, 0.14186997798043452, 0.004348973097466069, -0.6585621289656138], [-0.5311136691783376, -0.5247147093087186, -0.46072511061253363, 0.4799219902213891]]> : tensor<4x4xf64>
// expect: dense<0> : tensor<i32>
// expect: dense<[7.4187872870439735, 5.381597828674557]> : tensor<2xf64>
// expect: dense<[[(-0.25886303697205165, -0.3321748965030685), (-0.3614530145776672, -0.1253611251648632)], [(-0.3944571712737224, 0.062066333625499445), (0.6184339736564135, -0.2723067320788932)], [(0.4671212073692756, -0.05060486657482767), (0.5599392371579331, -0.16296679199740105)], [(0.02811381476379317, -0.6645657341512914), (0.0905371066652229, 0.22076611641265712)]]> : tensor<4x2xcomplex<f64>>
// expect: dense<[[(-0.919311832286149, -0.0), (0.20857041155993788, 0.3337126584959007)], [(0.393529865472347, -0.0), (0.4872342966440401, 0.7795748746304643)]]> : tensor<2x2xcomplex<f64>>
// expect: dense<[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]> : tensor<3x3xf64>
func.func @main(%wide: tensor<3x4xf64>, %tall: tensor<4x2xcomplex<f64>>, %tied: tensor<3x3xf64>) -> (tensor<3xf64>, tensor<3x3xf64>, tensor<4x4xf64>, tensor<i32>, tensor<2xf64>, tensor<4x2xcomplex<f64>>, tensor<2x2xcomplex<f64>>, tensor<3x3xf64>) {
  %w:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%wide) {api_version = 4 : i32, backend_config = {mode = 65 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x4xf64>) -> (tensor<3x4xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<4x4xf64>, tensor<i32>)
  %t:5 = stablehlo.custom_call @lapack_zgesvd_ffi(%tall) {api_version = 4 : i32, backend_config = {mode = 83 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<4x2xcomplex<f64>>) -> (tensor<4x2xcomplex<f64>>, tensor<2xf64>, tensor<4x2xcomplex<f64>>, tensor<2x2xcomplex<f64>>, tensor<i32>)
  %e:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%tied) {api_version = 4 : i32, backend_config = {mode = 83 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<i32>)
  return %w#1, %w#2, %w#3, %w#4, %t#1, %t#2, %t#3, %e#2 : tensor<3xf64>, tensor<3x3xf64>, tensor<4x4xf64>, tensor<i32>, tensor<2xf64>, tensor<4x2xcomplex<f64>>, tensor<2x2xcomplex<f64>>, tensor<3x3xf64>
}
