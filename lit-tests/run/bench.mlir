// RUN: hlo-run %s --device=interp --random-inputs --bench --compare=cpu > %t 2> %t.notes
// RUN: FileCheck %s --match-full-lines < %t
// RUN: count 1 < %t
// RUN: grep -x 'interp agrees with cpu' %t.notes

// CHECK: {"device":"interp","compile_s":{{[0-9.e-]+}},"run_s":{{[0-9.e-]+}},"launches":0,"bytes":0,"cache_hits":0,"cache_misses":0}
func.func @main(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %0 = stablehlo.tanh %x : tensor<1000xf32>
  return %0 : tensor<1000xf32>
}
