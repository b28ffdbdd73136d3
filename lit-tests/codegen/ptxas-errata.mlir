// RUN: hlo-opt -O %s --emit=ptx -o %t.ptx
// RUN: FileCheck %s --implicit-check-not=abs.s --implicit-check-not=neg.s16 < %t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: %sim hlo-run %s --device=cuda --input='dense<[-32768, -3, 2, 9]> : tensor<4xi16>' \
// RUN:   --input='dense<[-2147483648, -3, 2, 9]> : tensor<4xi32>' \
// RUN:   --input='dense<[-9223372036854775808, -3, 2, 9]> : tensor<4xi64>' | FileCheck %s --check-prefix=VALUES

// Only the machine code shows what `ptxas` gets wrong, so the PTX must have none of those instructions.
// CHECK: neg.s32

// VALUES: dense<[-32768, 3, -2, -9]>
// VALUES: dense<[-32768, 3, 2, 9]>
// VALUES: dense<[0, 3, 2, 5]>
// VALUES: dense<[-9223372036854775808, 3, 2, 9]>
!ints = tensor<4xi32>
func.func @main(%short: tensor<4xi16>, %int: !ints, %long: tensor<4xi64>) -> (!ints, !ints, !ints, tensor<4xi64>) {
  %negated = stablehlo.negate %short : tensor<4xi16>
  %0 = stablehlo.convert %negated : (tensor<4xi16>) -> !ints
  %size = stablehlo.abs %short : tensor<4xi16>
  %1 = stablehlo.convert %size : (tensor<4xi16>) -> !ints
  // LLVM finds an `abs` in this.
  %opposite = stablehlo.negate %int : !ints
  %index = stablehlo.maximum %int, %opposite : !ints
  %zero = stablehlo.constant dense<0> : !ints
  %five = stablehlo.constant dense<5> : !ints
  %2 = stablehlo.clamp %zero, %index, %five : !ints
  %3 = stablehlo.abs %long : tensor<4xi64>
  return %0, %1, %2, %3 : !ints, !ints, !ints, tensor<4xi64>
}
