// RUN: hlo-opt -O --passes=fuse,codegen %s -o %t
// RUN: FileCheck %s --check-prefix=TEXT < %t
// TEXT: hlo.kernel = {body = "{{[0-9a-f]+}}", fp = "safe", launches = [{block = 2 : i64, entry = "hlo_fusion_0", grid = 1 : i64, shared_bytes = 0 : i64}]
// TEXT-SAME: ptx = ".version 8.0
// TEXT-SAME: scratch_bytes = 0 : i64, target = "sm_90", version = 4 : i64}

// DEFINE: %{run} = hlo-run - --device=cuda --input='dense<[5.0, 7.0]> : tensor<2xf32>' --input='dense<1.0> : tensor<2xf32>'
// RUN: %sim %{run} < %t | FileCheck %s --check-prefix=SUM
// SUM: [6.000000e+00, 8.000000e+00]

// PTX that has been changed to subtract shows that it runs as it stands.
// RUN: sed 's/add.rn.f32/sub.rn.f32/' %t > %t.changed
// RUN: %sim %{run} < %t.changed | FileCheck %s --check-prefix=DIFFERENCE
// DIFFERENCE: [4.000000e+00, 6.000000e+00]

// It is compiled again for another version, for an older GPU, and for a strict run.
// RUN: sed 's/version = 4 /version = 2 /' %t.changed | %sim %{run} | FileCheck %s --check-prefix=SUM
// RUN: %sim PTX_SIM_ARCH=sm_80 %{run} < %t.changed | FileCheck %s --check-prefix=SUM
// RUN: %sim %{run} --fp=strict < %t.changed | FileCheck %s --check-prefix=SUM

// So it is where the body has been edited, and in version 1, which does not say what it was compiled from.
// RUN: sed 's/stablehlo.add/stablehlo.multiply/' %t | %sim %{run} | FileCheck %s --check-prefix=PRODUCT
// PRODUCT: [5.000000e+00, 7.000000e+00]
// RUN: sed 's/body = "[0-9a-f]*", //; s/version = 4 /version = 1 /' %t.changed | %sim %{run} | FileCheck %s --check-prefix=SUM
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.add %x, %y : tensor<2xf32>
  return %0 : tensor<2xf32>
}
