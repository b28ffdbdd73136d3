// DEFINE: %{run} = hlo-run %s --input='dense<256.0> : tensor<bf16>' --input='dense<1.0> : tensor<bf16>'
// RUN: %{run} --device=cpu --fp=strict | FileCheck %s --check-prefixes=CHECK,ROUNDED
// RUN: %{run} --device=cpu | FileCheck %s --check-prefixes=CHECK,ROUNDED
// RUN: %sim %{run} --device=cuda | FileCheck %s --check-prefixes=CHECK,ROUNDED
// RUN: %{run} --device=cpu --fp=fast | FileCheck %s --check-prefixes=CHECK,FAST

// 257 and 259 are not bf16. `fast` may keep such a value in f32 for its one reader, but not for one of two.
// ROUNDED: dense<2.560000e+02> : tensor<bf16>
// FAST: dense<2.580000e+02> : tensor<bf16>
// CHECK: dense<0.000000e+00> : tensor<bf16>
func.func @main(%x: tensor<bf16>, %y: tensor<bf16>) -> (tensor<bf16>, tensor<bf16>) {
  %0 = stablehlo.add %x, %y : tensor<bf16>
  %1 = stablehlo.add %0, %y : tensor<bf16>
  %three = stablehlo.constant dense<3.0> : tensor<bf16>
  %2 = stablehlo.add %x, %three : tensor<bf16>
  %3 = stablehlo.floor %2 : tensor<bf16>
  %4 = stablehlo.subtract %2, %3 : tensor<bf16>
  return %1, %4 : tensor<bf16>, tensor<bf16>
}
