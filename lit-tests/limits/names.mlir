// Symbols and locations that hold the punctuation of each output stay text in it.
// RUN: rm -rf %t && mkdir -p %t/a/b && cd %t/a/b
// RUN: hlo-opt %s --passes=codegen --mlir-print-debuginfo -o once.mlir
// RUN: hlo-opt once.mlir --mlir-print-debuginfo | diff once.mlir -
// RUN: hlo-opt %s --emit=ptx -o all.ptx && ptxas -arch=sm_90 all.ptx -o all.cubin
// RUN: hlo-opt %s --emit=plan | python3 -m json.tool | grep '"name": "hlo_'

// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp --trace=trace.json --dump-dir=dump
// RUN: %sim hlo-run once.mlir --device=cuda --random-inputs --compare=interp
// RUN: python3 -m json.tool trace.json | grep -F '"kernel ../../\"}\n/*{\\"'
// RUN: find %t -type f ! -path '%t/a/b/*' | count 0
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.composite "hlo.fusion" %x {decomposition = @"../../\22}\0A/*{\\"} : (tensor<8xf32>) -> tensor<8xf32>
  %1 = stablehlo.composite "hlo.fusion" %0 {decomposition = @"\00é%r1"} : (tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32> loc("\22}\0A")
}
func.func private @"../../\22}\0A/*{\\"(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.abs %x : tensor<8xf32> loc("*/\22}\0A/../":1:2)
  return %0 : tensor<8xf32>
}
func.func private @"\00é%r1"(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.negate %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}
