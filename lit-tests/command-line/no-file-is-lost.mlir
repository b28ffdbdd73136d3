// RUN: rm -rf %t && mkdir %t && cd %t && cp %s in.mlir && echo kept > out

// A failed export gives no text, or only comments. A module that says it is empty is fine.
// RUN: true | %exits 1 hlo-opt -O -o out 2> errors
// RUN: echo '// nothing' | %exits 1 hlo-opt -o out 2>> errors
// RUN: echo | %exits 1 hlo-opt --split-input-file -o out 2>> errors
// RUN: true | %exits 1 hlo-run --random-inputs -o out 2>> errors
// RUN: FileCheck %s --check-prefix=BLANK < errors
// RUN: echo 'module {}' | hlo-opt | grep module
// BLANK: <stdin> is empty
// BLANK: <stdin> has no module and no function
// BLANK: <stdin> is empty
// BLANK: <stdin> is empty

// No spelling and no link lets one file have two uses.
// DEFINE: %{run} = hlo-run in.mlir --device=interp
// RUN: ln -s in.mlir link && ln in.mlir twin && %{run} --random-inputs -o x.npy && cp x.npy x.kept
// RUN: %exits 1 hlo-opt in.mlir --trace=./link 2> errors
// RUN: %exits 1 hlo-opt in.mlir --emit=dot -o twin 2>> errors
// RUN: %exits 1 hlo-opt in.mlir --mlir-elide-elementsattrs-if-larger=1 -o in.mlir 2>> errors
// RUN: %exits 1 hlo-opt --trace=in.mlir < in.mlir 2>> errors
// RUN: %exits 1 hlo-opt in.mlir -o new --trace=./new 2>> errors
// RUN: %exits 1 hlo-opt in.mlir --trace=out >> out 2>> errors
// RUN: %exits 1 %{run} --random-inputs -o in.mlir 2>> errors
// RUN: %exits 1 %{run} --input=@x.npy -o x.npy 2>> errors
// RUN: %exits 1 %{run} --inputs=x.npy --trace=x.npy 2>> errors
// RUN: FileCheck %s --check-prefix=SAME < errors
// RUN: diff %s in.mlir && cmp x.npy x.kept && test ! -e new
// SAME: the trace ./link is the same file as the input in.mlir
// SAME: the output twin is the same file as the input in.mlir
// SAME: the output in.mlir is the same file as the input in.mlir
// SAME: the trace in.mlir is the same file as standard input
// SAME: the trace ./new is the same file as the output new
// SAME: the trace out is the same file as the output on standard output
// SAME: the output in.mlir is the same file as the input in.mlir
// SAME: the output x.npy is the same file as the input x.npy
// SAME: the trace x.npy is the same file as the input x.npy

// RUN: hlo-opt in.mlir --cse --dump-dir=stages -o stages/final.mlir
// RUN: %exits 1 hlo-opt stages/001-cse.mlir --cse --dump-dir=stages 2> errors
// RUN: %exits 1 hlo-opt in.mlir --dump-dir=fresh -o fresh/000-input.mlir 2>> errors
// RUN: FileCheck %s --check-prefix=DUMP < errors
// DUMP: could replace the input stages/001-cse.mlir
// DUMP: could replace the output fresh/000-input.mlir

// A module that is rewritten in place keeps its locations.
// RUN: hlo-opt in.mlir -O -o copy.mlir && not grep 'loc(' copy.mlir
// RUN: hlo-opt copy.mlir -O -o copy.mlir && not grep 'loc(' copy.mlir
// RUN: hlo-opt in.mlir -O -o link && grep 'loc("weights")' in.mlir

// RUN: echo first > log && hlo-opt %s -o /dev/stdout >> log && sh -c 'hlo-opt %s -o /dev/fd/3 3>> log'
// RUN: FileCheck %s --check-prefix=LOG < log
// LOG: first
// LOG-COUNT-2: func.func @main

// The output is checked before the input is read, and the input's size before its bytes.
// RUN: echo nonsense | %exits 1 hlo-opt -o missing/new 2> errors
// RUN: echo nonsense | %exits 1 hlo-run -o stages 2>> errors
// RUN: truncate -s 1T huge.mlir && %exits 1 hlo-opt huge.mlir -o out 2>> errors; rm huge.mlir
// RUN: FileCheck %s --check-prefix=EARLY < errors
// EARLY: cannot write missing/new
// EARLY: cannot write stages: Is a directory
// EARLY: cannot read huge.mlir: the text is larger than 4 GiB

// RUN: echo kept | diff - out
func.func @main(%x: tensor<2xf32> loc("weights")) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
