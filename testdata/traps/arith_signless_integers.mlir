// trap: an arith op says how it reads the sign and where a quotient rounds, and a signed i1 that is set is -1.
// input: dense<[-7, 7, -8, 7]> : tensor<4xi8>
// input: dense<[2, -2, 2, 2]> : tensor<4xi8>
// expect: dense<[[-3, -3, -4, 3], [-4, -4, -4, 3], [-3, -3, -4, 4], [124, 0, 124, 3], [125, 1, 124, 4], [-1, 1, 0, 1], [1, 7, 0, 1], [-7, -2, -8, 7], [-1, 0, -1, 0]]> : tensor<9x4xi8>
// expect: dense<[false, true, false, false]> : tensor<4xi1>
// expect: dense<[true, true, false, true]> : tensor<4xi1>
// expect: dense<[249.0, 7.0, 248.0, 7.0]> : tensor<4xf32>
!v = tensor<4xi8>
func.func @main(%x: !v, %y: !v) -> (tensor<9x4xi8>, tensor<4xi1>, tensor<4xi1>, tensor<4xf32>) {
  %0 = arith.divsi %x, %y : !v
  %1 = arith.floordivsi %x, %y : !v
  %2 = arith.ceildivsi %x, %y : !v
  %3 = arith.divui %x, %y : !v
  %4 = arith.ceildivui %x, %y : !v
  %5 = arith.remsi %x, %y : !v
  %6 = arith.remui %x, %y : !v
  %7 = arith.maxui %x, %y : !v
  %less = arith.cmpi slt, %x, %y : !v
  %8 = arith.extsi %less : tensor<4xi1> to !v
  %all = tensor.concat dim(0) %0, %1, %2, %3, %4, %5, %6, %7, %8 : (!v, !v, !v, !v, !v, !v, !v, !v, !v) -> tensor<36xi8>
  %rows = tensor.expand_shape %all [[0, 1]] output_shape [9, 4] : tensor<36xi8> into tensor<9x4xi8>
  %below = arith.cmpi ult, %x, %y : !v
  %odd = arith.trunci %x : !v to tensor<4xi1>
  %real = arith.uitofp %x : !v to tensor<4xf32>
  return %rows, %below, %odd, %real : tensor<9x4xi8>, tensor<4xi1>, tensor<4xi1>, tensor<4xf32>
}
