// trap: `one` is false for NaN where StableHLO's NE is true, `ult` is true for it, and maxnumf ignores it.
// input: dense<[0x7FC00000, 1.0, 3.0]> : tensor<3xf32>
// input: dense<[2.0, 2.0, 2.0]> : tensor<3xf32>
// expect: dense<[false, true, true]> : tensor<3xi1>
// expect: dense<[true, true, false]> : tensor<3xi1>
// expect: dense<[2.0, 2.0, 3.0]> : tensor<3xf32>
// expect: dense<[0x7FC00000, 2.0, 3.0]> : tensor<3xf32>
!v = tensor<3xf32>
func.func @main(%x: !v, %y: !v) -> (tensor<3xi1>, tensor<3xi1>, !v, !v) {
  %0 = arith.cmpf one, %x, %y : !v
  %1 = arith.cmpf ult, %x, %y : !v
  %2 = arith.maxnumf %x, %y : !v
  %3 = arith.maximumf %x, %y : !v
  return %0, %1, %2, %3 : tensor<3xi1>, tensor<3xi1>, !v, !v
}
