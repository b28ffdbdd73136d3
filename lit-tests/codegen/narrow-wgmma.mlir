// Bytes have a `wgmma` of their own. That of 8-bit floats keeps few bits of a sum, so it must be allowed.
// DEFINE: %{assemble} = ptxas -arch=sm_90a -v --warn-on-spills --warning-as-error %t.ptx -o %t.cubin
// RUN: hlo-opt -O %s --emit=ptx | FileCheck %s --check-prefix=WIDE --implicit-check-not=e4m3
// WIDE: wgmma.mma_async{{.*}}k16.f32.bf16.bf16

// RUN: hlo-opt -O %s --fp=fast --emit=ptx -o %t.ptx && FileCheck %s --check-prefix=FP8 < %t.ptx
// RUN: %{assemble} 2>&1 | not grep wgmma
// RUN: sed 's/precision = \[DEFAULT, DEFAULT\]/algorithm = <lhs_precision_type = f8E4M3FN, rhs_precision_type = f8E4M3FN, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>/' %s \
// RUN:   | hlo-opt -O --emit=ptx | FileCheck %s --check-prefix=FP8
// RUN: sed 's/DEFAULT/HIGHEST/g' %s | hlo-opt -O --fp=fast --emit=ptx | FileCheck %s --check-prefix=WIDE
// Each K block is summed from zero, and then added in f32.
// FP8: wgmma.mma_async{{.*}}k32.f32.e4m3.e4m3 {{.*}}, 0, 1, 1;
// FP8: wgmma.wait_group.sync.aligned 0;
// FP8: add.rn.f32

// RUN: sed 's/f8E4M3FN/i8/g; s/xf32/xi32/g' %s | hlo-opt -O --emit=ptx -o %t.ptx && FileCheck %s --check-prefix=INT8 < %t.ptx
// RUN: %{assemble} 2>&1 | not grep wgmma
// INT8: wgmma.mma_async{{.*}}k32.s32.s8.s8
func.func @main(%a: tensor<4096x4096xf8E4M3FN>, %b: tensor<4096x4096xf8E4M3FN>) -> tensor<4096x4096xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4096x4096xf8E4M3FN>, tensor<4096x4096xf8E4M3FN>) -> tensor<4096x4096xf32>
  return %0 : tensor<4096x4096xf32>
}
