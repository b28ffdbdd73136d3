// trap: Near the unit circle, the logarithm of a rounded modulus has no correct digit.
// input: dense<(0.6, 0.8)> : tensor<complex<f64>>
// input: dense<(1.0, 1.0e-10)> : tensor<complex<f64>>
// input: dense<(-0.4, 0.8)> : tensor<complex<f64>>
// input: dense<(1.0e-20, 1.0)> : tensor<complex<f64>>
// input: dense<(1.0, 1.0e-200)> : tensor<complex<f64>>
// expect: dense<2.2204460492503132e-17> : tensor<f64>
// expect: dense<5.0000000000000005e-21> : tensor<f64>
// expect: dense<2.2204460492503132e-17> : tensor<f64>
// expect: dense<5.0e-21> : tensor<f64>
// expect: dense<230.60508288968455> : tensor<f64>
!z = tensor<complex<f64>>
!x = tensor<f64>
func.func @main(%z0: !z, %z1: !z, %z2: !z, %z3: !z, %z4: !z) -> (!x, !x, !x, !x, !x) {
  %w0 = stablehlo.log %z0 : !z
  %0 = stablehlo.real %w0 : (!z) -> !x
  %w1 = stablehlo.log %z1 : !z
  %1 = stablehlo.real %w1 : (!z) -> !x
  %w2 = stablehlo.log_plus_one %z2 : !z
  %2 = stablehlo.real %w2 : (!z) -> !x
  %w3 = chlo.atanh %z3 : !z -> !z
  %3 = stablehlo.real %w3 : (!z) -> !x
  %w4 = chlo.atanh %z4 : !z -> !z
  %4 = stablehlo.real %w4 : (!z) -> !x
  return %0, %1, %2, %3, %4 : !x, !x, !x, !x, !x
}
