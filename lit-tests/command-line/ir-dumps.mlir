// DEFINE: %{opt} = hlo-opt %s --passes=cse,canonicalize,dce -o /dev/null
// DEFINE: %{check} = FileCheck %s --implicit-check-not='IR Dump'
// RUN: %{opt} --mlir-print-ir-before=cse --mlir-print-ir-after=canonicalize 2>&1 | %{check} --check-prefix=NAMED
// NAMED: IR Dump Before cse
// NAMED: stablehlo.negate
// NAMED: IR Dump After canonicalize
// NAMED-NOT: stablehlo.negate

// RUN: %{opt} -mlir-print-ir-after-all -mlir-print-ir-after-change 2>&1 | %{check} --check-prefix=CHANGE
// CHANGE: IR Dump After simplify

// RUN: hlo-opt %s --cse --mlir-print-ir-before-all 2>&1 | %{check} --check-prefix=ALL
// ALL: IR Dump Before cse

// RUN: %exits 1 %{opt} --refine-shapes=shapes=3 --mlir-print-ir-after-failure 2>&1 | %{check} --check-prefix=FAILURE
// FAILURE: IR Dump After refine-shapes Failed
// RUN: %exits 2 %{opt} --mlir-print-ir-after=cze 2>&1 | grep 'did you mean `cse`'

// RUN: hlo-opt %s --print-op-stats -o /dev/null 2>&1 | FileCheck %s --check-prefix=STATS --strict-whitespace
// STATS: {{^}}       func.func   , 2
// STATS: {{^}}  stablehlo.negate , 2
// RUN: hlo-opt %s --print-op-stats=json -o /dev/null 2>&1 | grep '"stablehlo.negate" : 2'

// RUN: hlo-opt %s --symbol-privatize=exclude=main --symbol-dce | not grep other
// RUN: hlo-opt %testdata/bytecode/dialects.mlir --mlir-elide-resource-strings-if-larger=10 | not grep 0x40
// RUN: hlo-opt %testdata/bytecode/dialects.mlir --mlir-elide-resource-strings-if-larger=100 | grep 0x40

// RUN: %exits 2 hlo-opt %s --passes='cse,canonicalize{top-down=0 nonsense=1},dce' 2>&1 | FileCheck %s --check-prefix=OPTION --strict-whitespace
// OPTION: `canonicalize` has no option `nonsense`
// OPTION-NEXT: {{^}}  cse,canonicalize{top-down=0 nonsense=1},dce
// OPTION-NEXT: {{^}}                              ^^^^^^^^{{$}}
// RUN: %exits 2 hlo-opt %s --passes='cse dce' 2>&1 | grep '`d` is out of place'
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.negate %x : tensor<f32>
  %1 = stablehlo.negate %0 : tensor<f32>
  return %1 : tensor<f32>
}
func.func @other() {
  return
}
