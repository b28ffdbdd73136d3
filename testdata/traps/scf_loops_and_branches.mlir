// trap: the first region of scf.while runs once more than the second, and an unlisted case takes the default.
// input: dense<5> : tensor<i64>
// expect: dense<4> : tensor<i64>
// expect: dense<3> : tensor<i64>
// expect: dense<40.0> : tensor<f32>
// expect: dense<[5, 4]> : tensor<2xi64>
// expect: dense<4> : tensor<i64>
func.func @main(%n: i64) -> (i64, i64, f32, tensor<2xi64>, i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %limit = arith.constant 30 : i64
  %sum = scf.for %i = %one to %n step %two iter_args(%so_far = %zero) -> (i64) : i64 {
    %next = arith.addi %so_far, %i : i64
    scf.yield %next : i64
  }
  %last:2 = scf.while (%value = %n, %count = %zero) : (i64, i64) -> (i64, f32) {
    %doubled = arith.muli %value, %two : i64
    %counted = arith.addi %count, %one : i64
    %real = arith.sitofp %doubled : i64 to f32
    %more = arith.cmpi slt, %doubled, %limit : i64
    scf.condition(%more) %counted, %real : i64, f32
  } do {
  ^bb0(%count: i64, %real: f32):
    %value = arith.fptosi %real : f32 to i64
    scf.yield %value, %count : i64, i64
  }
  %index = arith.index_cast %n : i64 to index
  %listed = scf.index_switch %index -> i64
  case 0 {
    scf.yield %zero : i64
  }
  case 5 {
    scf.yield %n : i64
  }
  default {
    scf.yield %one : i64
  }
  %unlisted = scf.index_switch %index -> i64
  case 1 {
    scf.yield %zero : i64
  }
  default {
    scf.yield %sum : i64
  }
  %both = tensor.from_elements %listed, %unlisted : tensor<2xi64>
  %is_less = arith.cmpi slt, %n, %sum : i64
  %least = scf.if %is_less -> (i64) {
    scf.yield %n : i64
  } else {
    scf.yield %sum : i64
  }
  return %sum, %last#0, %last#1, %both, %least : i64, i64, f32, tensor<2xi64>, i64
}
