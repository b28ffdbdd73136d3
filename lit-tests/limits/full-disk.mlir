// A limit on the size of files fails a write half way, as a full disk does. Old files stay, and no new one appears.
// RUN: rm -rf %t && mkdir %t && cd %t && echo old > old
// DEFINE: %{full} = %exits 1 prlimit --fsize=64
// DEFINE: %{fails} = 2>&1 | cat | FileCheck %s

// RUN: %{full} hlo-opt %s -o old %{fails}
// RUN: %{full} hlo-opt %s -o new %{fails}
// RUN: %{full} hlo-opt %s -o /dev/null --trace=old %{fails}
// RUN: %{full} hlo-opt %s -o /dev/null --trace=new %{fails}
// RUN: %{full} hlo-opt %s -o /dev/null --dump-dir=. %{fails}
// RUN: %{full} hlo-run %s --device=interp --random-inputs --outputs=old %{fails}
// CHECK: cannot write {{.*}}: File too large

// RUN: grep -x old old && ls -A | count 1
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}
