// trap: LAPACK gives each entry of R's diagonal the opposite sign to the one that it replaces, and takes marked columns first. The expected values are XLA's.
// input: dense<[[2.0, -1.0], [-4.0, 5.0], [1.0, 7.0]]> : tensor<3x2xf64>
// input: dense<[[(1.0, 2.0), (-0.0, -3.0), (2.0, 0.0)], [(4.0, -1.0), (2.0, 1.0), (-1.0, 5.0)], [(-2.0, 0.0), (3.0, 3.0), (6.0, -4.0)]]> : tensor<3x3xcomplex<f64>>
// input: dense<[0, 1, 0]> : tensor<3xi32>
// expect: dense<[[-4.58257569495584, 3.273268353539886], [-0.6076648694013741, -8.017837257372733], [0.15191621735034352, 0.7340072034625705]]> : tensor<3x2xf64>
// expect: dense<[1.4364357804719847, 1.2997422954449767]> : tensor<2xf64>
// expect: dense<[[-0.4364357804719847, -0.053452248382484725], [0.8728715609439694, -0.2672612419124243], [-0.21821789023599236, -0.9621404708847275]]> : tensor<3x2xf64>
// expect: dense<[[(5.65685424949238, 0.0), (1.590990257669732, -2.29809703885628), (-0.8838834764831847, 0.5303300858899109)], [(-0.3491148414386527, 0.008369408548966367), (8.613216588476108, 0.0), (-1.9011480591244645, -2.53244531539862)], [(-0.6334283597189547, -0.19440396947505217), (-0.5630364595953258, -0.08466360173919477), (-3.8613283701082537, 0.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[2, 3, 1]> : tensor<3xi32>
// expect: dense<[(1.0, 0.5303300858899107), (1.097289428060743, -0.6732533141515769), (1.6307518486206378, 0.7759846038818348)]> : tensor<3xcomplex<f64>>
// expect: dense<[[(-1.9663132790947189, 0.7889959538918756), (-2.4342578422355587, 1.0144523099150071), (2.4988260443848382, -0.5587854163494549)], [(-1.7678322180380661, 0.07978472091850386), (2.5338750676829984, -5.509846965591741), (1.55598894902503, -2.380832962393728)], [(2.3391819979613473, 5.1293917817997485), (-3.5139342032942897, -0.4338636501883093), (-1.4514452650714662, 5.25118109758978)]]> : tensor<3x3xcomplex<f64>>
func.func @main(%a: tensor<3x2xf64>, %z: tensor<3x3xcomplex<f64>>, %marks: tensor<3xi32>) -> (tensor<3x2xf64>, tensor<2xf64>, tensor<3x2xf64>, tensor<3x3xcomplex<f64>>, tensor<3xi32>, tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) {
  %r:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%a) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>]}
    : (tensor<3x2xf64>) -> (tensor<3x2xf64>, tensor<2xf64>)
  %q = stablehlo.custom_call @lapack_dorgqr_ffi(%r#0, %r#1) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>]}
    : (tensor<3x2xf64>, tensor<2xf64>) -> (tensor<3x2xf64>)
  %p:3 = stablehlo.custom_call @lapack_zgeqp3_ffi(%z, %marks) {api_version = 4 : i32, backend_config = {},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>]}
    : (tensor<3x3xcomplex<f64>>, tensor<3xi32>) -> (tensor<3x3xcomplex<f64>>, tensor<3xi32>, tensor<3xcomplex<f64>>)
  %c = stablehlo.custom_call @lapack_zunmqr_ffi(%p#0, %p#2, %z) {api_version = 4 : i32, backend_config = {left = false, transpose = true},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>]}
    : (tensor<3x3xcomplex<f64>>, tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>)
  return %r#0, %r#1, %q#0, %p#0, %p#1, %p#2, %c#0 : tensor<3x2xf64>, tensor<2xf64>, tensor<3x2xf64>, tensor<3x3xcomplex<f64>>, tensor<3xi32>, tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>
}
