// trap: a portable artifact spells chlo.erf as a custom call, with no operand for its dynamic shape.
// input: dense<[-1.0, 0.5, 10.0]> : tensor<3xf32>
// expect: dense<[-0.8427008, 0.5204999, 1.0]> : tensor<3xf32>
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.custom_call @mhlo.erf(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
