// RUN: hlo-opt %s --fold | grep broadcast_in_dim
// RUN: hlo-opt %s --fold=max-growth=1000 | not grep broadcast_in_dim
// RUN: hlo-opt %s --stablehlo-aggressive-folder | not grep negate
// RUN: hlo-opt %s --stablehlo-aggressive-folder='fold-op-element-limit=1 optimize-float=true' | grep negate
func.func @main() -> tensor<100x2xf32> {
  %0 = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = stablehlo.negate %0 : tensor<2xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [1] : (tensor<2xf32>) -> tensor<100x2xf32>
  return %2 : tensor<100x2xf32>
}
