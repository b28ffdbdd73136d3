// RUN: hlo-run %s --device=cpu --random-inputs --no-fallback --compare=interp
// RUN: hlo-opt %s --target=cpu --emit=plan | FileCheck %s
// RUN: %sim hlo-run %s --device=cuda --random-inputs --no-fallback --compare=interp
// RUN: hlo-opt %s --target=sm_80 --emit=plan | FileCheck %s --check-prefix=GPU
// RUN: hlo-opt %s --target=sm_80 --emit=ptx -o %t.ptx && ptxas -arch=sm_80 %t.ptx -o %t.cubin

// CHECK: "fft_calls": 2,
// CHECK-NEXT: "interpreted": [],
// GPU: "fft_calls": 0,
// GPU-NEXT: "interpreted": [],
func.func @main(%x: tensor<3x19x83xf32>) -> tensor<3x19x83xf32> {
  %0 = stablehlo.fft %x, type = RFFT, length = [19, 83] : (tensor<3x19x83xf32>) -> tensor<3x19x42xcomplex<f32>>
  %1 = stablehlo.negate %0 : tensor<3x19x42xcomplex<f32>>
  %2 = stablehlo.fft %1, type = IRFFT, length = [19, 83] : (tensor<3x19x42xcomplex<f32>>) -> tensor<3x19x83xf32>
  return %2 : tensor<3x19x83xf32>
}
