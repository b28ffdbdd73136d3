// DEFINE: %{five} = --input=\"dense<5.0> : tensor<f32>\"
// RUN: echo "%s --device=interp %{five}" > %t
// RUN: echo "# A comment" >> %t
// RUN: echo "%s --device=cuda --compare=cpu %{five}" >> %t
// RUN: echo "%s --device=cuda --entry=absent" >> %t
// RUN: echo "%s --device=interp %{five}" >> %t
// RUN: %sim %exits 1 hlo-run --batch %t > %t.log 2>&1
// RUN: FileCheck %s < %t.log

// CHECK: line 1: {{.*}} --device=interp
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: line 3:
// CHECK-NEXT: agrees with cpu
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: line 4:
// CHECK: @absent
// CHECK-NOT: line 5:

// Every line is checked before the first runs.
// RUN: echo "%s -o %t.npz" >> %t
// RUN: %exits 1 hlo-run --batch %t 2>&1 | FileCheck %s --check-prefix=OUTPUT --implicit-check-not='line 1'
// OUTPUT: line 6 of {{.*}} cannot be run
// OUTPUT: cannot have --outputs

// RUN: echo "%s --device=tpu" | %exits 1 hlo-run --batch 2>&1 | grep "invalid value 'tpu'"
// RUN: echo "--device=cpu" | %exits 1 hlo-run --batch 2>&1 | grep "names no module"
// RUN: echo | %exits 1 hlo-run --batch 2>&1 | grep "lists no runs"
// RUN: %exits 2 hlo-run --batch %t --device=cpu

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.multiply %x, %x : tensor<f32>
  return %0 : tensor<f32>
}
