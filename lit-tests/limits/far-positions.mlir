// A piece, or a thread for the odd elements, that starts far from zero counts positions from its own start.
// RUN: hlo-run %s --device=cpu --random-inputs --no-fallback --compare=interp -o /dev/null
// RUN: %sim hlo-run %s --device=cuda --random-inputs --no-fallback --compare=interp -o /dev/null
func.func @main(%x: tensor<70000xi32>, %y: tensor<7x5xi32>) -> tensor<70035xi32> {
  %0 = stablehlo.transpose %y, dims = [1, 0] : (tensor<7x5xi32>) -> tensor<5x7xi32>
  %1 = stablehlo.reshape %0 : (tensor<5x7xi32>) -> tensor<35xi32>
  %2 = stablehlo.concatenate %x, %1, dim = 0 : (tensor<70000xi32>, tensor<35xi32>) -> tensor<70035xi32>
  %3 = stablehlo.iota dim = 0 : tensor<70035xi32>
  %4 = stablehlo.add %2, %3 : tensor<70035xi32>
  return %4 : tensor<70035xi32>
}
