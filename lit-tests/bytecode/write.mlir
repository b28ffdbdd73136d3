// RUN: hlo-opt %testdata/bytecode/dialects.mlir -o %t.mlir
// RUN: hlo-opt %t.mlir --emit-bytecode | hlo-opt | diff %t.mlir -
// RUN: hlo-opt %testdata/bytecode/portable.mlir -o %t.mlir
// RUN: sh -c 'for version in 0.9.0 0.10.0 0.12.0 0.14.0 1.0.0 current; do \
// RUN:   hlo-opt "$0" --emit=portable --portable-version=$version | hlo-opt | diff "$0" - || exit; done' %t.mlir

// Compiled kernels are kept in bytecode, and compiled again after a portable artifact.
// DEFINE: %{compiled} = hlo-opt %testdata/models/fourier_feature_grad.mlir -O --passes=bmm-alpha,gemm-epilogue,fuse,codegen --target=cpu
// RUN: %{compiled} --emit=bytecode | hlo-opt | grep hlo.kernel
// RUN: %{compiled} --emit=portable | hlo-run - --random-inputs --device=cpu --no-fallback --compare=interp

// An op with no location of its own has its place in the text.
// RUN: hlo-opt %s --emit=bytecode | hlo-opt --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PLACE

// RUN: hlo-opt %s --emit=portable --portable-version=1.4.0 | grep -a StableHLO_v1.4.0
// RUN: %exits 1 hlo-opt %s --emit=portable --portable-version=1.3.0 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: `stablehlo.tan` needs StableHLO 1.4.0, and the target is 1.3.0
// RUN: sed 's/f32/f8E4M3/g' %s | %exits 1 hlo-opt --emit=portable --portable-version=1.6.0 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: `@main` with the type tensor<2xf8E4M3> needs StableHLO 1.7.0
// RUN: hlo-opt %s --stablehlo-compatibility-expander=target=1.0.0 --emit=portable --portable-version=1.0.0 | hlo-opt --equivalent-to=%s --fp=fast

// RUN: %exits 2 hlo-opt %s --emit=portable --portable-version=9.0.0 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: a version from 0.9.0 to 1.
// RUN: %exits 1 hlo-opt %s --portable-version=1.0.0
// RUN: %exits 1 script -qec 'hlo-opt %s --emit=bytecode' /dev/null | FileCheck %s --check-prefix=TERMINAL
// TERMINAL: not written to a terminal

// A file that is rewritten keeps its form and its version.
// RUN: hlo-opt %s --emit=portable --portable-version=1.4.0 -o %t.bc && hlo-opt %t.bc -O -o %t.bc && grep -a StableHLO_v1.4.0 %t.bc
// RUN: hlo-opt %s --emit=bytecode -o %t.bc && hlo-opt %t.bc -O -o %t.bc && not grep -a func.func %t.bc

// Upstream's passes choose the same forms.
// RUN: hlo-opt %s --stablehlo-legalize-to-vhlo --vhlo-to-version=target=1.4.0 --emit-bytecode | grep -a StableHLO_v1.4.0
// RUN: hlo-opt %s --stablehlo-legalize-to-vhlo --vhlo-to-version=target=1.4.0 --emit=portable | grep -a StableHLO_v1.4.0
// RUN: hlo-opt %s --stablehlo-legalize-to-vhlo | FileCheck %s --check-prefix=VHLO
// VHLO: "vhlo.func_v1"() <{arg_attrs = #vhlo.array_v1<[]>, function_type = #vhlo.type_v1<!vhlo.func_v1<(!vhlo.tensor_v1<2x!vhlo.f32_v1>) ->
// VHLO: "vhlo.tan_v2"(%arg0) <{result_accuracy = #vhlo.result_accuracy_v1<{{.*}}mode = #vhlo<result_accuracy_mode_v1 DEFAULT>>}>
// RUN: %exits 1 hlo-opt %s --vhlo-to-version=target=1.0.0 2>&1 | grep 'needs StableHLO 1.4.0'
// RUN: hlo-opt %t.mlir --vhlo-to-version=target=0.9.0 | hlo-opt --vhlo-legalize-to-stablehlo | diff %t.mlir -
// RUN: %exits 1 hlo-opt %testdata/bytecode/dialects.mlir --stablehlo-legalize-to-vhlo 2>&1 | grep 'VHLO has no `sdy.sharding_constraint`'
// RUN: hlo-opt %testdata/bytecode/dialects.mlir --stablehlo-legalize-to-vhlo=allow-other-dialects | tee %t.mixed | hlo-opt | not grep cast
// RUN: grep unrealized_conversion_cast %t.mixed
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  // PLACE: stablehlo.tan {{.*}}write.mlir":[[@LINE+1]]:8)
  %0 = stablehlo.tan %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}
