// trap: a composite means its decomposition, whatever its regions compute.
// input: dense<[1.0, -2.0]> : tensor<2xf32>
// expect: dense<[-2.0, 4.0]> : tensor<2xf32>
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %twice = stablehlo.add %x, %x : tensor<?xf32>
  %0 = stablehlo.composite "my.op" %twice ({
  ^bb0(%a: tensor<?xf32>):
    %b = func.call @negated(%a) : (tensor<?xf32>) -> tensor<?xf32>
    %c = stablehlo.abs %b : tensor<?xf32>
    stablehlo.return %c : tensor<?xf32>
  }) {decomposition = @negated} : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func private @negated(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.negate %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
