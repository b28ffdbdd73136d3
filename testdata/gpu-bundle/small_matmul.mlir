// Ragged tiles of a product that TMA can address, so that tuning it runs the persistent kernel.
func.func @main(%a: tensor<300x264xbf16>, %b: tensor<264x328xbf16>) -> tensor<300x328xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<300x264xbf16>, tensor<264x328xbf16>) -> tensor<300x328xf32>
  return %0 : tensor<300x328xf32>
}
