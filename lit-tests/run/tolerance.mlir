// DEFINE: %{run} = hlo-run %s --device=cpu --compare=interp -o /dev/null
// RUN: %{run} --random-inputs --tolerance=1e-5 2>&1 | FileCheck %s --check-prefix=NEAR
// NEAR: cpu agrees with interp to {{[0-9.]+}}e-{{7|8}}

// RUN: %exits 1 %{run} --random-inputs --tolerance=1e-9 2>&1 | FileCheck %s --check-prefix=FAR
// FAR: result 0: an element is off by {{[0-9.]+}}e-{{7|8}} of its size

// RUN: %exits 1 %{run} --input='dense<0x7FC00000> : tensor<999xf32>' --tolerance=0.1 2>&1 | grep 'nothing was compared'
// RUN: %exits 1 %{run} --random-inputs --device=interp --tolerance=0.1 2>&1 | grep 'nothing was compared'
// RUN: %exits 2 %{run} --random-inputs --tolerance=nan
// RUN: %exits 2 hlo-run %s --random-inputs --tolerance=0.1

func.func @main(%x: tensor<999xf32>) -> tensor<999xf32> {
  %0 = stablehlo.tanh %x : tensor<999xf32>
  return %0 : tensor<999xf32>
}
