// trap: Eigenvalues come in the order in which LAPACK deflates them, and the largest entry of a vector is real. The expected values are XLA's.
// input: dense<[[1.0, 2.0, 3.0], [-4.0, 1.0, 2.0], [0.5, -3.0, 2.0]]> : tensor<3x3xf64>
// input: dense<[[(1.0, 2.0), (-0.0, -3.0), (2.0, 0.0)], [(4.0, -1.0), (2.0, 1.0), (-1.0, 5.0)], [(-2.0, 0.0), (3.0, 3.0), (6.0, -4.0)]]> : tensor<3x3xcomplex<f64>>
// input: dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
// expect: dense<[0.15247106133558608, 0.15247106133558608, 3.695057877328827]> : tensor<3xf64>
// expect: dense<[4.043510081964646, -4.043510081964646, 0.0]> : tensor<3xf64>
// expect: dense<[[(-0.06497886604485613, 0.5817525479608637), (-0.06497886604485613, -0.5817525479608637), (0.6214369334639963, 0.0)], [(-0.6294930794668651, 0.0), (-0.6294930794668651, -0.0), (-0.32987293716721594, 0.0)], [(-0.22115711120895154, -0.4606188391431709), (-0.22115711120895154, 0.4606188391431709), (0.7106335082526988, 0.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[[(0.2181017821269531, -0.4965858264151708), (0.2181017821269531, 0.4965858264151708), (0.587801771079449, 0.0)], [(0.7060338641474924, 0.0), (0.7060338641474924, -0.0), (-0.3214932432380567, 0.0)], [(0.1370114984828763, 0.43425587111407704), (0.1370114984828763, -0.43425587111407704), (0.7423820933105397, 0.0)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<0> : tensor<i32>
// expect: dense<[(3.9187388375281342, -6.913273028422508), (0.07309696477986287, 4.563935950254025), (5.008164197692007, 1.3493370781684824)]> : tensor<3xcomplex<f64>>
// expect: dense<[[(-0.13161389442669458, 0.21673688994673648), (0.7941624848615274, 0.0), (0.6104959283975951, 0.0)], [(-0.6019029845239011, 0.011122511025412618), (-0.47812047655440926, -0.22094733676749645), (0.2968245926861526, 0.4907240303341372)], [(0.7571604785643302, 0.0), (-0.03663480368681301, 0.3009101578081541), (0.48739791601878385, 0.24662335676051722)]]> : tensor<3x3xcomplex<f64>>
// expect: dense<[[-0.3722813232690143, -1.0], [0.0, 5.372281323269014]]> : tensor<2x2xf64>
// expect: dense<[[-0.8245648401323938, -0.5657674649689923], [0.5657674649689923, -0.8245648401323938]]> : tensor<2x2xf64>
// expect: dense<[-0.3722813232690143, 5.372281323269014]> : tensor<2xf64>
// expect: dense<[0.0, 0.0]> : tensor<2xf64>
// expect: dense<0> : tensor<i32>
// expect: dense<0> : tensor<i32>
func.func @main(%a: tensor<3x3xf64>, %z: tensor<3x3xcomplex<f64>>, %pair: tensor<2x2xf64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<i32>, tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<i32>, tensor<i32>) {
  %r:5 = stablehlo.custom_call @lapack_dgeev_ffi(%a) {api_version = 4 : i32, backend_config = {compute_left = 86 : ui8, compute_right = 86 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xf64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<i32>)
  %c:4 = stablehlo.custom_call @lapack_zgeev_ffi(%z) {api_version = 4 : i32, backend_config = {compute_left = 78 : ui8, compute_right = 86 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]}
    : (tensor<3x3xcomplex<f64>>) -> (tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<i32>)
  %s:6 = stablehlo.custom_call @lapack_dgees_ffi(%pair) {api_version = 4 : i32, backend_config = {mode = 86 : ui8, sort = 78 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>, dense<> : tensor<0xindex>]}
    : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<i32>, tensor<i32>)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %c#0, %c#2, %s#0, %s#1, %s#2, %s#3, %s#4, %s#5 : tensor<3xf64>, tensor<3xf64>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<i32>, tensor<3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<i32>, tensor<i32>
}
