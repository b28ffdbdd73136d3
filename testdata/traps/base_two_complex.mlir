// trap: the sign of a zero imaginary part picks the side of log2's branch cut, and exp2 turns by y ln 2, not by y.
// input: dense<[(-8.0, 0.0), (-8.0, -0.0), (1.0, 1.0)]> : tensor<3xcomplex<f32>>
// expect: dense<[(0.00390625, 0.0), (0.00390625, -0.0), (1.5384778, 1.2779226)]> : tensor<3xcomplex<f32>>
// expect: dense<[(3.0, 4.5323601), (3.0, -4.5323601), (0.5, 1.13309)]> : tensor<3xcomplex<f32>>
!c = tensor<3xcomplex<f32>>
func.func @main(%z: !c) -> (!c, !c) {
  %0 = stablehlo.exp2 %z : !c
  %1 = stablehlo.log2 %z : !c
  return %0, %1 : !c, !c
}
