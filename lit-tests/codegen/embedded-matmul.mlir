// RUN: hlo-opt -O --passes=fuse,codegen %s -o %t
// RUN: FileCheck %s --check-prefix=TEXT < %t
// TEXT: shared_bytes = 16384 : i64
// TEXT-SAME: target = "sm_90a", version = 4 : i64}

// DEFINE: %{run} = hlo-run - --device=cuda --input='dense<1.0> : tensor<64x64xbf16>'
// RUN: %sim %{run} < %t | FileCheck %s --check-prefix=PLUS
// PLUS: {{[<[]}}6.400000e+01

// PTX that has been changed to negate a factor shows that it runs as it stands.
// RUN: sed 's/, 1, 1, 1, 0, 1;/, 1, -1, 1, 0, 1;/g' %t > %t.changed
// RUN: %sim %{run} < %t.changed | FileCheck %s --check-prefix=MINUS
// MINUS: -6.400000e+01

// It is compiled again where `wgmma` is not to be had, and where it asks for more shared memory than there is.
// RUN: %sim %{run} --no-wgmma < %t.changed | FileCheck %s --check-prefix=PLUS
// RUN: sed 's/shared_bytes = 16384/shared_bytes = 262144/' %t.changed | %sim %{run} | FileCheck %s --check-prefix=PLUS
func.func @main(%x: tensor<64x64xbf16>) -> tensor<64x64xf32> {
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
