// RUN: %no_gpu hlo-run %s --random-inputs 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: device: cpu (no CUDA {{driver|device}}: {{.*}})

// RUN: %sim hlo-run %s --random-inputs --compare=cpu 2>&1 | FileCheck %s --check-prefix=SIM
// SIM: device: ptx-sim (simulator, not a GPU)
// SIM: agrees with cpu

// RUN: %no_gpu %exits 1 hlo-run %s --device=cuda --random-inputs 2> %t
// RUN: FileCheck %s --check-prefix=ABSENT < %t
// RUN: count 1 < %t
// ABSENT: no CUDA {{driver|device}}

func.func @main(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = stablehlo.add %x, %x : tensor<5xf32>
  return %0 : tensor<5xf32>
}
