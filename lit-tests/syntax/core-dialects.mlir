// The module below is as MLIR prints it.
// RUN: grep -v '^//' %s > %t
// RUN: hlo-opt %s | diff -b %t -
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | diff -b %t -
module {
  func.func @arith(%arg0: i32, %arg1: i32, %arg2: f32, %arg3: tensor<2xi64>, %arg4: tensor<2xi1>) -> (i1, tensor<2xi64>) {
    %c-3_i32 = arith.constant -3 : i32
    %true = arith.constant true
    %cst = arith.constant 2.500000e+00 : f32
    %0 = arith.addi %arg0, %c-3_i32 overflow<nsw, nuw> : i32
    %1 = arith.divsi %0, %arg1 : i32
    %2 = arith.floordivsi %1, %arg1 {note = 1 : i64} : i32
    %3 = arith.mulf %arg2, %cst fastmath<nnan,ninf> : f32
    %4 = arith.cmpi ult, %1, %2 : i32
    %5 = arith.cmpf une, %arg2, %3 : f32
    %6 = arith.select %4, %5, %true : i1
    %7 = arith.select %arg4, %arg3, %arg3 : tensor<2xi1>, tensor<2xi64>
    %8 = arith.index_cast %7 : tensor<2xi64> to tensor<2xindex>
    %9 = arith.truncf %arg2 toward_zero : f32 to f16
    %10 = arith.trunci %arg0 : i32 to i8
    %11 = arith.uitofp %arg0 : i32 to f32
    %12 = builtin.unrealized_conversion_cast %arg0 : i32 to tensor<i32>
    return %6, %7 : i1, tensor<2xi64>
  }
  func.func @tensor(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: f32, %arg3: tensor<*xf32>) {
    %dim = tensor.dim %arg0, %arg1 : tensor<?x4xf32>
    %rank = tensor.rank %arg3 : tensor<*xf32>
    %from_elements = tensor.from_elements %dim, %rank : tensor<2xindex>
    %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<?x4xf32>
    %inserted = tensor.insert %arg2 into %arg0[%arg1, %arg1] : tensor<?x4xf32>
    %splat = tensor.splat %arg2[%arg1] : tensor<?x4xf32>
    %0 = tensor.empty(%arg1) : tensor<?x4xf32>
    %reshape = tensor.reshape %arg0(%from_elements) : (tensor<?x4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
    %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%dim, 4] : tensor<?xf32> into tensor<?x4xf32>
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, 2] [1, 2] : tensor<?x4xf32> to tensor<2xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, %arg1] [1, 2] [1, 1] : tensor<2xf32> into tensor<?x4xf32>
    %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    return
  }
  func.func @shape(%arg0: tensor<?x4xf32>, %arg1: index) -> tensor<2xindex> {
    %0 = shape.shape_of %arg0 : tensor<?x4xf32> -> tensor<2xindex>
    %1 = shape.const_shape [1, 4] : tensor<2xindex>
    %c3 = shape.const_size 3
    %2 = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<2xindex>
    %3 = shape.const_witness true
    %4 = shape.assuming_all %2, %3
    %5 = shape.num_elements %0 : tensor<2xindex> -> index
    %6 = shape.get_extent %0, %arg1 : tensor<2xindex>, index -> index
    %7 = shape.shape_eq %0, %1 : tensor<2xindex>, tensor<2xindex>
    %8 = shape.cstr_require %7, "equal"
    %9 = shape.from_extents %5, %6 : index, index
    %10 = shape.size_to_index %c3 : !shape.size
    %head, %tail = "shape.split_at"(%9, %arg1) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
    %11 = shape.assuming %4 -> (tensor<2xindex>) {
      %12 = shape.broadcast %0, %1 : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
      shape.assuming_yield %12 : tensor<2xindex>
    }
    return %11 : tensor<2xindex>
  }
  func.func @scf(%arg0: i1, %arg1: index, %arg2: i32) -> i32 {
    scf.if %arg0 {
      cf.assert %arg0, "never"
    }
    %0 = scf.for %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (i32) {
      scf.yield %arg4 : i32
    }
    scf.for %arg3 = %arg2 to %arg2 step %arg2  : i32 {
    }
    %1 = scf.while (%arg3 = %0) : (i32) -> i32 {
      scf.condition(%arg0) %arg3 : i32
    } do {
    ^bb0(%arg3: i32):
      scf.yield %arg3 : i32
    }
    %2 = scf.index_switch %arg1 -> i32
    case 2 {
      scf.yield %0 : i32
    }
    default {
      scf.yield %1 : i32
    }
    return %2 : i32
  }
}
