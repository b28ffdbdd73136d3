// RUN: hlo-opt %s --passes='fuse{anchor=@f,debug=true}' --validate 2> %t.debug > %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: FileCheck %s --check-prefix=DEBUG < %t.debug
// RUN: hlo-opt %s -O --passes='fuse{anchor=@f}' | FileCheck %s
// RUN: hlo-opt %t.mlir -O --passes=fuse | FileCheck %s
// RUN: hlo-run %t.mlir --device=cpu --no-fallback --random-inputs --compare=interp
// RUN: hlo-opt %s --passes='fuse{anchor=@f},codegen' | %sim hlo-run - --device=cuda --no-fallback --random-inputs --compare=interp

// The split costs no launch once the calls are inlined.
// RUN: hlo-opt %s --emit=plan | grep '^  "launches"' > %t.plain
// RUN: hlo-opt %t.mlir --emit=plan | grep '^  "launches"' | diff - %t.plain

// DEBUG: split.mlir:[[#@LINE+20]]:{{.*}} the split around `@f` in `@main`
// DEBUG-NEXT: input fusion 0 is `@f_input_0`: negate, exponential{{$}}
// DEBUG-NEXT: input fusion 1 is `@f_input_1`: negate{{$}}
// DEBUG-NEXT: anchor: call @f
// DEBUG-NEXT: output fusion 0 is `@f_output_0`: abs, multiply, tanh{{$}}
// DEBUG-NEXT: output fusion 1 is `@f_output_1`: add{{$}}

// CHECK-LABEL: @main(
// CHECK-DAG: %[[X:.*]] = call @f_input_0(%arg0)
// CHECK-DAG: %[[Y:.*]] = call @f_input_1(%arg0)
// CHECK: %[[R:.*]]:3 = call @f(%[[X]], %[[Y]])
// CHECK-DAG: %[[FIRST:.*]]:2 = call @f_output_0(%[[R]]#0, %arg1)
// CHECK-DAG: %[[SECOND:.*]] = call @f_output_1(%[[R]]#1, %[[R]]#2)
// CHECK: return %[[FIRST]]#0, %[[SECOND]], %arg1, %[[FIRST]]#1
// CHECK: func.func private @f({{.*}} attributes {hlo.fusible}
!t = tensor<8xf32>
func.func @main(%x: !t, %extra: !t) -> (!t, !t, !t, !t) {
  %shared = stablehlo.negate %x : !t
  %dead = stablehlo.sine %shared : !t
  %first = stablehlo.exponential %shared : !t
  %r:3 = call @f(%first, %shared) : (!t, !t) -> (!t, !t, !t)
  %size = stablehlo.abs %extra : !t
  %scaled = stablehlo.multiply %r#0, %size : !t
  %sum = stablehlo.add %r#1, %r#2 : !t
  %bent = stablehlo.tanh %scaled : !t
  return %bent, %sum, %extra, %scaled : !t, !t, !t, !t
}

func.func private @f(%a: !t, %b: !t) -> (!t, !t, !t) {
  %0 = stablehlo.add %a, %b : !t
  %1 = stablehlo.subtract %a, %b : !t
  %2 = stablehlo.maximum %a, %b : !t
  return %0, %1, %2 : !t, !t, !t
}
