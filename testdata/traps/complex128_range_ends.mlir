// trap: Each result is in range, though a modulus, a square or an exponential on the way to it is not.
// input: dense<(1.7e+308, 1.7e+308)> : tensor<complex<f64>>
// input: dense<(1.6e+308, 1.5e+308)> : tensor<complex<f64>>
// input: dense<(1.7e+308, 1.7e+308)> : tensor<complex<f64>>
// input: dense<(1.7e+308, 1.7e+308)> : tensor<complex<f64>>
// input: dense<(1.7e+308, 1.7e+308)> : tensor<complex<f64>>
// input: dense<(1000.0, 1.0e-200)> : tensor<complex<f64>>
// input: dense<(710.5, 1.0)> : tensor<complex<f64>>
// input: dense<(0x7FF0000000000000, 0.0)> : tensor<complex<f64>>
// input: dense<(2.0, 0.0)> : tensor<complex<f64>>
// input: dense<(0x7FF0000000000000, 0.0)> : tensor<complex<f64>>
// input: dense<(-1.0, 0.0)> : tensor<complex<f64>>
// input: dense<(0xFFF0000000000000, 3.0)> : tensor<complex<f64>>
// input: dense<(1.0, 0.0)> : tensor<complex<f64>>
// expect: dense<1.0956340956340955> : tensor<f64>
// expect: dense<0.7071067811865476> : tensor<f64>
// expect: dense<6.006181028281278e+102> : tensor<f64>
// expect: dense<710.7665576640682> : tensor<f64>
// expect: dense<1.970071114017047e+234> : tensor<f64>
// expect: dense<9.950300979231658e+307> : tensor<f64>
// expect: dense<0.0> : tensor<f64>
// expect: dense<0.0> : tensor<f64>
// expect: dense<3.0> : tensor<f64>
!z = tensor<complex<f64>>
!x = tensor<f64>
func.func @main(%z0: !z, %z1: !z, %z2: !z, %z3: !z, %z4: !z, %z5: !z, %z6: !z, %z7: !z, %z8: !z, %z9: !z, %z10: !z, %z11: !z, %z12: !z) -> (!x, !x, !x, !x, !x, !x, !x, !x, !x) {
  %w0 = stablehlo.divide %z0, %z1 : !z
  %0 = stablehlo.real %w0 : (!z) -> !x
  %w1 = stablehlo.sign %z2 : !z
  %1 = stablehlo.imag %w1 : (!z) -> !x
  %w2 = stablehlo.cbrt %z3 : !z
  %2 = stablehlo.real %w2 : (!z) -> !x
  %w3 = chlo.asin %z4 : !z -> !z
  %3 = stablehlo.imag %w3 : (!z) -> !x
  %w4 = stablehlo.exponential %z5 : !z
  %4 = stablehlo.imag %w4 : (!z) -> !x
  %w5 = chlo.cosh %z6 : !z -> !z
  %5 = stablehlo.real %w5 : (!z) -> !x
  %w6 = stablehlo.power %z7, %z8 : !z
  %6 = stablehlo.imag %w6 : (!z) -> !x
  %w7 = stablehlo.power %z9, %z10 : !z
  %7 = stablehlo.real %w7 : (!z) -> !x
  %w8 = stablehlo.power %z11, %z12 : !z
  %8 = stablehlo.imag %w8 : (!z) -> !x
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !x, !x, !x, !x, !x, !x, !x, !x, !x
}
