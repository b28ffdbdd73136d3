// RUN: hlo-opt %s --timing --passes=bmm-alpha --passes=fuse -O 2>&1 > /dev/null | FileCheck %s

// The standard pipeline runs first, wherever `-O` stands, and lists of passes add up.
// CHECK: {{[0-9.]+ ms +[0-9.]+%}} parse
// CHECK-NEXT: legalize-mhlo
// CHECK-NEXT: inline
// CHECK: bmm-alpha
// CHECK-NEXT: fuse
// CHECK-NEXT: emit
// CHECK-NEXT: 100.0% total
func.func @main() {
  return
}
