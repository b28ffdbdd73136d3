// trap: a tensor slice has sizes where StableHLO has limits, may drop an axis, and leaves the gaps of a stride alone.
// input: dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : tensor<3x4xi32>
// input: dense<1> : tensor<i64>
// expect: dense<[2, 6, 10]> : tensor<3xi32>
// expect: dense<[5, 7]> : tensor<2xi32>
// expect: dense<[1, 5, 3, 7, 5, 12, 7, 8, 9, 10, 11, 12]> : tensor<12xi32>
!m = tensor<?x4xi32>
func.func @main(%x: !m, %i: index) -> (tensor<?xi32>, tensor<2xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %rows = tensor.dim %x, %c0 : !m
  %column = tensor.extract_slice %x[0, %i] [%rows, 1] [1, 1] : !m to tensor<?xi32>
  %even = tensor.extract_slice %x[1, 0] [1, 2] [1, 2] : !m to tensor<2xi32>
  %spread = tensor.insert_slice %even into %x[0, %i] [1, 2] [1, 2] : tensor<2xi32> into !m
  %corner = tensor.extract %x[%c2, %c3] : !m
  %changed = tensor.insert %corner into %spread[%i, %i] : !m
  %flat = tensor.collapse_shape %changed [[0, 1]] : !m into tensor<?xi32>
  return %column, %even, %flat : tensor<?xi32>, tensor<2xi32>, tensor<?xi32>
}
