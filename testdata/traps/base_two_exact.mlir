// trap: exp(x * ln 2) and log(x) / ln 2 miss the powers of two, so that floor(log2(8)) is 2.
// exact
// input: dense<[-149.0, -150.0, 13.0, 127.0, 128.0, -0.0, 0xFF800000]> : tensor<7xf32>
// input: dense<[8.0, 8192.0, 0x00000001, 1.0, -0.0, 0x7F800000, 0x7F000000]> : tensor<7xf32>
// input: dense<[-1074.0, 1023.0, 29.0]> : tensor<3xf64>
// expect: dense<[0x00000001, 0.0, 8192.0, 0x7F000000, 0x7F800000, 1.0, 0.0]> : tensor<7xf32>
// expect: dense<[3.0, 13.0, -149.0, 0.0, 0xFF800000, 0x7F800000, 127.0]> : tensor<7xf32>
// expect: dense<[0x0000000000000001, 0x7FE0000000000000, 536870912.0]> : tensor<3xf64>
// expect: dense<[-1074.0, 1023.0, 29.0]> : tensor<3xf64>
func.func @main(%x: tensor<7xf32>, %y: tensor<7xf32>, %z: tensor<3xf64>) -> (tensor<7xf32>, tensor<7xf32>, tensor<3xf64>, tensor<3xf64>) {
  %0 = stablehlo.exp2 %x : tensor<7xf32>
  %1 = stablehlo.log2 %y : tensor<7xf32>
  %2 = stablehlo.exp2 %z : tensor<3xf64>
  %3 = stablehlo.log2 %2 : tensor<3xf64>
  return %0, %1, %2, %3 : tensor<7xf32>, tensor<7xf32>, tensor<3xf64>, tensor<3xf64>
}
