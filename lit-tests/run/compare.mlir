// DEFINE: %{run} = hlo-run %s --device=cpu --compare=interp

// `fast` merges the two scales, which the floor turns into a whole step. The mask beside it excuses nothing.
// RUN: echo kept > %t.npz
// RUN: %exits 1 %{run} --fp=fast --input='dense<[0.7, 0.9]> : tensor<2xf32>' -o %t.npz 2>&1 | FileCheck %s
// RUN: grep -x kept %t.npz
// RUN: %{run} --input='dense<[0.7, 0.9]> : tensor<2xf32>' 2>&1 | grep -x 'cpu agrees with interp'
// CHECK: cpu differs from interp
// CHECK-NEXT: result 0: element [0] is 7.0, not 6.0; 2 of 5 differ
func.func @main(%x: tensor<2xf32>) -> tensor<5xf32> {
  %three = stablehlo.constant dense<3.0> : tensor<2xf32>
  %step = stablehlo.constant dense<0.3> : tensor<2xf32>
  %mask = stablehlo.constant dense<-1.0e9> : tensor<f32>
  %0 = stablehlo.multiply %x, %three : tensor<2xf32>
  %1 = stablehlo.divide %0, %step : tensor<2xf32>
  %2 = stablehlo.floor %1 : tensor<2xf32>
  %3 = stablehlo.pad %2, %mask, low = [0], high = [3], interior = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<5xf32>
  return %3 : tensor<5xf32>
}

// A stored kernel that multiplies by 3 in place of 5 is wrong at any size.
// RUN: hlo-opt %s --passes=fuse,codegen | sed s/0f40A00000/0f40400000/g > %t.wrong.mlir
// RUN: %exits 1 %sim hlo-run %t.wrong.mlir --entry=tiny --device=cuda --compare=interp \
// RUN:   --input='dense<1.0e-7> : tensor<4xf32>' 2>&1 | FileCheck %s --check-prefix=TINY
// TINY: result 0: element [0] is 3{{.*}}e-7, not 5{{.*}}e-7; 4 of 4 differ; rounding explains
func.func @tiny(%x: tensor<4xf32>) -> tensor<4xf32> {
  %five = stablehlo.constant dense<5.0> : tensor<4xf32>
  %0 = stablehlo.multiply %x, %five : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// RUN: %exits 1 %{run} --entry=tiny --input='dense<0x7FC00000> : tensor<4xf32>' 2> %t
// RUN: %exits 1 %no_gpu hlo-run %s --compare=cpu --random-inputs 2>> %t
// RUN: %exits 1 %{run} --entry=nothing 2>> %t
// RUN: %{run} --entry=partly --input='dense<-1.0> : tensor<f32>' 2>> %t
// RUN: FileCheck %s --check-prefix=NOTHING < %t
// NOTHING: nothing was compared: result 0 is all NaN on both devices
// NOTHING: nothing was compared: both runs are on cpu
// NOTHING: nothing was compared: the function has no results
func.func @nothing() {
  return
}

// NOTHING: warning: result 1 is all NaN on both devices, so it was not compared
// NOTHING-NEXT: cpu agrees with interp
func.func @partly(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = stablehlo.sqrt %x : tensor<f32>
  return %x, %0 : tensor<f32>, tensor<f32>
}
