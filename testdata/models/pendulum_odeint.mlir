module @jit_pendulum_odeint attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2xf32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> (tensor<4x2xf32> {jax.result_info = "result"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %cst = stablehlo.constant dense<1.500000e+00> : tensor<f32>
    %0 = call @_linspace(%c, %cst) : (tensor<i32>, tensor<f32>) -> tensor<4xf32>
    %1 = call @_odeint_wrapper(%arg0, %0, %arg2, %arg1) : (tensor<2xf32>, tensor<4xf32>, tensor<f32>, tensor<f32>) -> tensor<4x2xf32>
    return %1 : tensor<4x2xf32>
  }
  func.func private @_linspace(%arg0: tensor<i32>, %arg1: tensor<f32>) -> tensor<4xf32> {
    %0 = stablehlo.convert %arg0 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.convert %arg1 : tensor<f32>
    %2 = stablehlo.iota dim = 0 : tensor<3xf32>
    %cst = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3xf32>
    %4 = stablehlo.divide %2, %3 : tensor<3xf32>
    %5 = stablehlo.reshape %0 : (tensor<f32>) -> tensor<1xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3xf32>
    %7 = stablehlo.subtract %6, %4 : tensor<3xf32>
    %8 = stablehlo.broadcast_in_dim %5, dims = [0] : (tensor<1xf32>) -> tensor<3xf32>
    %9 = stablehlo.multiply %8, %7 : tensor<3xf32>
    %10 = stablehlo.reshape %1 : (tensor<f32>) -> tensor<1xf32>
    %cst_1 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<1xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0] : (tensor<1xf32>) -> tensor<3xf32>
    %14 = stablehlo.multiply %13, %2 : tensor<3xf32>
    %15 = stablehlo.add %9, %14 : tensor<3xf32>
    %16 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %17 = stablehlo.concatenate %15, %16, dim = 0 : (tensor<3xf32>, tensor<1xf32>) -> tensor<4xf32>
    return %17 : tensor<4xf32>
  }
  func.func private @_odeint_wrapper(%arg0: tensor<2xf32>, %arg1: tensor<4xf32>, %arg2: tensor<f32>, %arg3: tensor<f32>) -> tensor<4x2xf32> {
    %cst = stablehlo.constant dense<[2.000000e-01, 3.000000e-01, 8.000000e-01, 0.888888895, 1.000000e+00, 1.000000e+00, 0.000000e+00]> : tensor<7xf32>
    %cst_0 = stablehlo.constant dense<[[2.000000e-01, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [7.500000e-02, 2.250000e-01, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.977777779, -3.73333335, 3.55555558, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [2.95259857, -11.5957937, 9.82289314, -0.290809333, 0.000000e+00, 0.000000e+00, 0.000000e+00], [2.84627533, -10.757576, 8.90642261, 0.278409094, -0.273531318, 0.000000e+00, 0.000000e+00], [0.0911458358, 0.000000e+00, 0.449236304, 0.651041686, -0.322376192, 0.130952388, 0.000000e+00]]> : tensor<6x7xf32>
    %cst_1 = stablehlo.constant dense<[0.0911458358, 0.000000e+00, 0.449236304, 0.651041686, -0.322376192, 0.130952388, 0.000000e+00]> : tensor<7xf32>
    %cst_2 = stablehlo.constant dense<[8.21759284E-4, 0.000000e+00, -0.00283518014, 0.0246527772, -0.0339091979, 0.027936507, -0.0166666675]> : tensor<7xf32>
    %cst_3 = stablehlo.constant dense<[0.100134321, 0.000000e+00, 0.391832173, -0.0298246015, 0.0589326844, -0.0449788868, 0.0239043087]> : tensor<7xf32>
    %0 = stablehlo.slice %arg1 [0:1] : (tensor<4xf32>) -> tensor<1xf32>
    %1 = stablehlo.reshape %0 : (tensor<1xf32>) -> tensor<f32>
    %2 = stablehlo.slice %arg0 [0:1] : (tensor<2xf32>) -> tensor<1xf32>
    %3 = stablehlo.reshape %2 : (tensor<1xf32>) -> tensor<f32>
    %4 = stablehlo.slice %arg0 [1:2] : (tensor<2xf32>) -> tensor<1xf32>
    %5 = stablehlo.reshape %4 : (tensor<1xf32>) -> tensor<f32>
    %6 = stablehlo.cosine %1 : tensor<f32>
    %7 = stablehlo.multiply %arg2, %6 : tensor<f32>
    %8 = stablehlo.sine %3 : tensor<f32>
    %9 = stablehlo.subtract %7, %8 : tensor<f32>
    %10 = stablehlo.abs %arg3 : tensor<f32>
    %11 = stablehlo.multiply %10, %5 : tensor<f32>
    %12 = stablehlo.subtract %9, %11 : tensor<f32>
    %13 = stablehlo.broadcast_in_dim %5, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %15 = stablehlo.concatenate %13, %14, dim = 0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
    %16 = stablehlo.slice %arg1 [0:1] : (tensor<4xf32>) -> tensor<1xf32>
    %17 = stablehlo.reshape %16 : (tensor<1xf32>) -> tensor<f32>
    %18 = stablehlo.abs %arg0 : tensor<2xf32>
    %cst_4 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %19 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %20 = stablehlo.multiply %18, %19 : tensor<2xf32>
    %cst_5 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %22 = stablehlo.add %21, %20 : tensor<2xf32>
    %23 = stablehlo.divide %arg0, %22 : tensor<2xf32>
    %24 = call @norm(%23) : (tensor<2xf32>) -> tensor<f32>
    %25 = stablehlo.divide %15, %22 : tensor<2xf32>
    %26 = call @norm(%25) : (tensor<2xf32>) -> tensor<f32>
    %cst_6 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %27 = stablehlo.compare LT, %24, %cst_6, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_7 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %28 = stablehlo.compare LT, %26, %cst_7, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %29 = stablehlo.or %27, %28 : tensor<i1>
    %cst_8 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %30 = stablehlo.multiply %cst_8, %24 : tensor<f32>
    %31 = stablehlo.divide %30, %26 : tensor<f32>
    %cst_9 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %32 = call @_where(%29, %cst_9, %31) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %33 = stablehlo.broadcast_in_dim %32, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %34 = stablehlo.multiply %33, %15 : tensor<2xf32>
    %35 = stablehlo.add %arg0, %34 : tensor<2xf32>
    %36 = stablehlo.add %17, %32 : tensor<f32>
    %37 = stablehlo.slice %35 [0:1] : (tensor<2xf32>) -> tensor<1xf32>
    %38 = stablehlo.reshape %37 : (tensor<1xf32>) -> tensor<f32>
    %39 = stablehlo.slice %35 [1:2] : (tensor<2xf32>) -> tensor<1xf32>
    %40 = stablehlo.reshape %39 : (tensor<1xf32>) -> tensor<f32>
    %41 = stablehlo.cosine %36 : tensor<f32>
    %42 = stablehlo.multiply %arg2, %41 : tensor<f32>
    %43 = stablehlo.sine %38 : tensor<f32>
    %44 = stablehlo.subtract %42, %43 : tensor<f32>
    %45 = stablehlo.abs %arg3 : tensor<f32>
    %46 = stablehlo.multiply %45, %40 : tensor<f32>
    %47 = stablehlo.subtract %44, %46 : tensor<f32>
    %48 = stablehlo.broadcast_in_dim %40, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %49 = stablehlo.broadcast_in_dim %47, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %50 = stablehlo.concatenate %48, %49, dim = 0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
    %51 = stablehlo.subtract %50, %15 : tensor<2xf32>
    %52 = stablehlo.divide %51, %22 : tensor<2xf32>
    %53 = call @norm(%52) : (tensor<2xf32>) -> tensor<f32>
    %54 = stablehlo.divide %53, %32 : tensor<f32>
    %cst_10 = stablehlo.constant dense<1.000000e-15> : tensor<f32>
    %55 = stablehlo.compare LE, %26, %cst_10, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_11 = stablehlo.constant dense<1.000000e-15> : tensor<f32>
    %56 = stablehlo.compare LE, %54, %cst_11, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %57 = stablehlo.and %55, %56 : tensor<i1>
    %cst_12 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %58 = stablehlo.multiply %32, %cst_12 : tensor<f32>
    %cst_13 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %59 = stablehlo.maximum %cst_13, %58 : tensor<f32>
    %60 = stablehlo.maximum %26, %54 : tensor<f32>
    %cst_14 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %61 = stablehlo.divide %cst_14, %60 : tensor<f32>
    %cst_15 = stablehlo.constant dense<2.000000e-01> : tensor<f32>
    %62 = stablehlo.power %61, %cst_15 : tensor<f32>
    %63 = call @_where_0(%57, %59, %62) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %cst_16 = stablehlo.constant dense<1.000000e+02> : tensor<f32>
    %64 = stablehlo.multiply %cst_16, %32 : tensor<f32>
    %65 = stablehlo.minimum %64, %63 : tensor<f32>
    %cst_17 = stablehlo.constant dense<0x7F800000> : tensor<f32>
    %cst_18 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %66 = call @clip(%65, %cst_17, %cst_18) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %67 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %68 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %69 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %70 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %71 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %72 = stablehlo.concatenate %67, %68, %69, %70, %71, dim = 0 : (tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<5x2xf32>
    %73 = stablehlo.slice %arg1 [0:1] : (tensor<4xf32>) -> tensor<1xf32>
    %74 = stablehlo.reshape %73 : (tensor<1xf32>) -> tensor<f32>
    %75 = stablehlo.slice %arg1 [0:1] : (tensor<4xf32>) -> tensor<1xf32>
    %76 = stablehlo.reshape %75 : (tensor<1xf32>) -> tensor<f32>
    %77 = stablehlo.slice %arg1 [1:4] : (tensor<4xf32>) -> tensor<3xf32>
    %cst_19 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %78 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<f32>) -> tensor<3x2xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %79:16 = stablehlo.while(%iterArg = %77, %iterArg_20 = %cst, %iterArg_21 = %cst_0, %iterArg_22 = %cst_1, %iterArg_23 = %cst_2, %iterArg_24 = %arg2, %iterArg_25 = %arg3, %iterArg_26 = %cst_3, %iterArg_27 = %c, %iterArg_28 = %arg0, %iterArg_29 = %15, %iterArg_30 = %74, %iterArg_31 = %66, %iterArg_32 = %76, %iterArg_33 = %72, %iterArg_34 = %78) : tensor<3xf32>, tensor<7xf32>, tensor<6x7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<7xf32>, tensor<i32>, tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<5x2xf32>, tensor<3x2xf32>
    cond {
      %c_35 = stablehlo.constant dense<3> : tensor<i32>
      %82 = stablehlo.compare LT, %iterArg_27, %c_35, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %82 : tensor<i1>
    } do {
      %82 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_27) : (tensor<3xf32>, tensor<i32>) -> tensor<f32>
      %c_35 = stablehlo.constant dense<0> : tensor<i32>
      %83:15 = stablehlo.while(%iterArg_37 = %82, %iterArg_38 = %iterArg_20, %iterArg_39 = %iterArg_21, %iterArg_40 = %iterArg_22, %iterArg_41 = %iterArg_23, %iterArg_42 = %iterArg_24, %iterArg_43 = %iterArg_25, %iterArg_44 = %iterArg_26, %iterArg_45 = %c_35, %iterArg_46 = %iterArg_28, %iterArg_47 = %iterArg_29, %iterArg_48 = %iterArg_30, %iterArg_49 = %iterArg_31, %iterArg_50 = %iterArg_32, %iterArg_51 = %iterArg_33) : tensor<f32>, tensor<7xf32>, tensor<6x7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<7xf32>, tensor<i32>, tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<5x2xf32>
      cond {
        %90 = stablehlo.compare LT, %iterArg_48, %iterArg_37, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %91 = stablehlo.convert %iterArg_45 : (tensor<i32>) -> tensor<f32>
        %cst_52 = stablehlo.constant dense<0x7F800000> : tensor<f32>
        %92 = stablehlo.compare LT, %91, %cst_52, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %c_53 = stablehlo.constant dense<false> : tensor<i1>
        %93 = stablehlo.broadcast_in_dim %c_53, dims = [] : (tensor<i1>) -> tensor<i1>
        %94 = stablehlo.compare NE, %92, %93, UNSIGNED : (tensor<i1>, tensor<i1>) -> tensor<i1>
        %95 = stablehlo.convert %94 : tensor<i1>
        %96 = stablehlo.and %90, %95 : tensor<i1>
        %cst_54 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
        %97 = stablehlo.compare GT, %iterArg_49, %cst_54, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %98 = stablehlo.and %96, %97 : tensor<i1>
        stablehlo.return %98 : tensor<i1>
      } do {
        %cst_52 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
        %90 = stablehlo.broadcast_in_dim %cst_52, dims = [] : (tensor<f32>) -> tensor<7x2xf32>
        %c_53 = stablehlo.constant dense<0> : tensor<i32>
        %91 = stablehlo.broadcast_in_dim %c_53, dims = [] : (tensor<i32>) -> tensor<1xi32>
        %92 = "stablehlo.scatter"(%90, %91, %iterArg_47) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
        ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
          stablehlo.return %arg5 : tensor<f32>
        }) : (tensor<7x2xf32>, tensor<1xi32>, tensor<2xf32>) -> tensor<7x2xf32>
        %c_54 = stablehlo.constant dense<1> : tensor<i32>
        %c_55 = stablehlo.constant dense<0> : tensor<i32>
        %93:10 = stablehlo.while(%iterArg_87 = %iterArg_38, %iterArg_88 = %iterArg_49, %iterArg_89 = %iterArg_48, %iterArg_90 = %iterArg_39, %iterArg_91 = %iterArg_46, %iterArg_92 = %iterArg_42, %iterArg_93 = %iterArg_43, %iterArg_94 = %c_55, %iterArg_95 = %c_54, %iterArg_96 = %92) : tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<6x7xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<7x2xf32>
        cond {
          %c_97 = stablehlo.constant dense<6> : tensor<i32>
          %201 = stablehlo.compare LT, %iterArg_94, %c_97, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
          stablehlo.return %201 : tensor<i1>
        } do {
          %c_97 = stablehlo.constant dense<1> : tensor<i32>
          %201 = stablehlo.add %iterArg_95, %c_97 : tensor<i32>
          %c_98 = stablehlo.constant dense<1> : tensor<i32>
          %202 = stablehlo.subtract %iterArg_95, %c_98 : tensor<i32>
          %c_99 = stablehlo.constant dense<0> : tensor<i32>
          %203 = stablehlo.compare LT, %202, %c_99, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
          %204 = stablehlo.convert %202 : tensor<i32>
          %c_100 = stablehlo.constant dense<7> : tensor<i32>
          %205 = stablehlo.add %204, %c_100 : tensor<i32>
          %206 = stablehlo.select %203, %205, %202 : tensor<i1>, tensor<i32>
          %207 = stablehlo.dynamic_slice %iterArg_87, %206, sizes = [1] : (tensor<7xf32>, tensor<i32>) -> tensor<1xf32>
          %208 = stablehlo.reshape %207 : (tensor<1xf32>) -> tensor<f32>
          %209 = stablehlo.multiply %iterArg_88, %208 : tensor<f32>
          %210 = stablehlo.add %iterArg_89, %209 : tensor<f32>
          %c_101 = stablehlo.constant dense<1> : tensor<i32>
          %211 = stablehlo.subtract %iterArg_95, %c_101 : tensor<i32>
          %212 = stablehlo.convert %211 : tensor<i32>
          %c_102 = stablehlo.constant dense<0> : tensor<i32>
          %213 = stablehlo.compare LT, %212, %c_102, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
          %c_103 = stablehlo.constant dense<6> : tensor<i32>
          %214 = stablehlo.add %212, %c_103 : tensor<i32>
          %215 = stablehlo.select %213, %214, %212 : tensor<i1>, tensor<i32>
          %c_104 = stablehlo.constant dense<0> : tensor<i32>
          %c_105 = stablehlo.constant dense<0> : tensor<i32>
          %216 = stablehlo.compare LT, %c_104, %c_105, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
          %c_106 = stablehlo.constant dense<0> : tensor<i32>
          %c_107 = stablehlo.constant dense<7> : tensor<i32>
          %217 = stablehlo.add %c_106, %c_107 : tensor<i32>
          %c_108 = stablehlo.constant dense<0> : tensor<i32>
          %218 = stablehlo.select %216, %217, %c_108 : tensor<i1>, tensor<i32>
          %219 = stablehlo.dynamic_slice %iterArg_90, %215, %218, sizes = [1, 7] : (tensor<6x7xf32>, tensor<i32>, tensor<i32>) -> tensor<1x7xf32>
          %220 = stablehlo.reshape %219 : (tensor<1x7xf32>) -> tensor<7xf32>
          %221 = stablehlo.dot_general %220, %iterArg_96, contracting_dims = [0] x [0], precision = [HIGHEST, HIGHEST] : (tensor<7xf32>, tensor<7x2xf32>) -> tensor<2xf32>
          %222 = stablehlo.broadcast_in_dim %iterArg_88, dims = [] : (tensor<f32>) -> tensor<2xf32>
          %223 = stablehlo.multiply %222, %221 : tensor<2xf32>
          %224 = stablehlo.add %iterArg_91, %223 : tensor<2xf32>
          %225 = stablehlo.slice %224 [0:1] : (tensor<2xf32>) -> tensor<1xf32>
          %226 = stablehlo.reshape %225 : (tensor<1xf32>) -> tensor<f32>
          %227 = stablehlo.slice %224 [1:2] : (tensor<2xf32>) -> tensor<1xf32>
          %228 = stablehlo.reshape %227 : (tensor<1xf32>) -> tensor<f32>
          %229 = stablehlo.cosine %210 : tensor<f32>
          %230 = stablehlo.multiply %iterArg_92, %229 : tensor<f32>
          %231 = stablehlo.sine %226 : tensor<f32>
          %232 = stablehlo.subtract %230, %231 : tensor<f32>
          %233 = stablehlo.abs %iterArg_93 : tensor<f32>
          %234 = stablehlo.multiply %233, %228 : tensor<f32>
          %235 = stablehlo.subtract %232, %234 : tensor<f32>
          %236 = stablehlo.broadcast_in_dim %228, dims = [] : (tensor<f32>) -> tensor<1xf32>
          %237 = stablehlo.broadcast_in_dim %235, dims = [] : (tensor<f32>) -> tensor<1xf32>
          %238 = stablehlo.concatenate %236, %237, dim = 0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
          %c_109 = stablehlo.constant dense<0> : tensor<i32>
          %239 = stablehlo.compare LT, %iterArg_95, %c_109, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
          %c_110 = stablehlo.constant dense<7> : tensor<i32>
          %240 = stablehlo.add %iterArg_95, %c_110 : tensor<i32>
          %241 = stablehlo.select %239, %240, %iterArg_95 : tensor<i1>, tensor<i32>
          %242 = stablehlo.convert %241 : tensor<i32>
          %243 = stablehlo.broadcast_in_dim %242, dims = [] : (tensor<i32>) -> tensor<1xi32>
          %244 = "stablehlo.scatter"(%iterArg_96, %243, %238) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
          ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
            stablehlo.return %arg5 : tensor<f32>
          }) : (tensor<7x2xf32>, tensor<1xi32>, tensor<2xf32>) -> tensor<7x2xf32>
          %c_111 = stablehlo.constant dense<1> : tensor<i32>
          %245 = stablehlo.add %iterArg_94, %c_111 : tensor<i32>
          stablehlo.return %iterArg_87, %iterArg_88, %iterArg_89, %iterArg_90, %iterArg_91, %iterArg_92, %iterArg_93, %245, %201, %244 : tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<6x7xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<7x2xf32>
        }
        %94 = stablehlo.dot_general %iterArg_40, %93#9, contracting_dims = [0] x [0], precision = [HIGHEST, HIGHEST] : (tensor<7xf32>, tensor<7x2xf32>) -> tensor<2xf32>
        %95 = stablehlo.broadcast_in_dim %iterArg_49, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %96 = stablehlo.multiply %95, %94 : tensor<2xf32>
        %97 = stablehlo.add %96, %iterArg_46 : tensor<2xf32>
        %98 = stablehlo.dot_general %iterArg_41, %93#9, contracting_dims = [0] x [0], precision = [HIGHEST, HIGHEST] : (tensor<7xf32>, tensor<7x2xf32>) -> tensor<2xf32>
        %99 = stablehlo.broadcast_in_dim %iterArg_49, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %100 = stablehlo.multiply %99, %98 : tensor<2xf32>
        %101 = stablehlo.slice %93#9 [6:7, 0:2] : (tensor<7x2xf32>) -> tensor<1x2xf32>
        %102 = stablehlo.reshape %101 : (tensor<1x2xf32>) -> tensor<2xf32>
        %103 = stablehlo.add %iterArg_48, %iterArg_49 : tensor<f32>
        %104 = stablehlo.abs %iterArg_46 : tensor<2xf32>
        %105 = stablehlo.abs %97 : tensor<2xf32>
        %106 = stablehlo.maximum %104, %105 : tensor<2xf32>
        %cst_56 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
        %107 = stablehlo.broadcast_in_dim %cst_56, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %108 = stablehlo.multiply %107, %106 : tensor<2xf32>
        %cst_57 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
        %109 = stablehlo.broadcast_in_dim %cst_57, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %110 = stablehlo.add %109, %108 : tensor<2xf32>
        %111 = stablehlo.divide %100, %110 : tensor<2xf32>
        %112 = stablehlo.multiply %111, %111 : tensor<2xf32>
        %cst_58 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
        %113 = stablehlo.reduce(%112 init: %cst_58) applies stablehlo.add across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
        %cst_59 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
        %114 = stablehlo.divide %113, %cst_59 : tensor<f32>
        %115 = stablehlo.sqrt %114 : tensor<f32>
        %116 = stablehlo.dot_general %iterArg_44, %93#9, contracting_dims = [0] x [0], precision = [HIGHEST, HIGHEST] : (tensor<7xf32>, tensor<7x2xf32>) -> tensor<2xf32>
        %117 = stablehlo.broadcast_in_dim %iterArg_49, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %118 = stablehlo.multiply %117, %116 : tensor<2xf32>
        %119 = stablehlo.add %iterArg_46, %118 : tensor<2xf32>
        %120 = stablehlo.slice %93#9 [0:1, 0:2] : (tensor<7x2xf32>) -> tensor<1x2xf32>
        %121 = stablehlo.reshape %120 : (tensor<1x2xf32>) -> tensor<2xf32>
        %122 = stablehlo.slice %93#9 [6:7, 0:2] : (tensor<7x2xf32>) -> tensor<1x2xf32>
        %123 = stablehlo.reshape %122 : (tensor<1x2xf32>) -> tensor<2xf32>
        %cst_60 = stablehlo.constant dense<-2.000000e+00> : tensor<f32>
        %124 = stablehlo.multiply %cst_60, %iterArg_49 : tensor<f32>
        %125 = stablehlo.broadcast_in_dim %124, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %126 = stablehlo.multiply %125, %121 : tensor<2xf32>
        %cst_61 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
        %127 = stablehlo.multiply %cst_61, %iterArg_49 : tensor<f32>
        %128 = stablehlo.broadcast_in_dim %127, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %129 = stablehlo.multiply %128, %123 : tensor<2xf32>
        %130 = stablehlo.add %126, %129 : tensor<2xf32>
        %cst_62 = stablehlo.constant dense<8.000000e+00> : tensor<f32>
        %131 = stablehlo.broadcast_in_dim %cst_62, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %132 = stablehlo.multiply %131, %iterArg_46 : tensor<2xf32>
        %133 = stablehlo.subtract %130, %132 : tensor<2xf32>
        %cst_63 = stablehlo.constant dense<8.000000e+00> : tensor<f32>
        %134 = stablehlo.broadcast_in_dim %cst_63, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %135 = stablehlo.multiply %134, %97 : tensor<2xf32>
        %136 = stablehlo.subtract %133, %135 : tensor<2xf32>
        %cst_64 = stablehlo.constant dense<1.600000e+01> : tensor<f32>
        %137 = stablehlo.broadcast_in_dim %cst_64, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %138 = stablehlo.multiply %137, %119 : tensor<2xf32>
        %139 = stablehlo.add %136, %138 : tensor<2xf32>
        %cst_65 = stablehlo.constant dense<5.000000e+00> : tensor<f32>
        %140 = stablehlo.multiply %cst_65, %iterArg_49 : tensor<f32>
        %141 = stablehlo.broadcast_in_dim %140, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %142 = stablehlo.multiply %141, %121 : tensor<2xf32>
        %cst_66 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
        %143 = stablehlo.multiply %cst_66, %iterArg_49 : tensor<f32>
        %144 = stablehlo.broadcast_in_dim %143, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %145 = stablehlo.multiply %144, %123 : tensor<2xf32>
        %146 = stablehlo.subtract %142, %145 : tensor<2xf32>
        %cst_67 = stablehlo.constant dense<1.800000e+01> : tensor<f32>
        %147 = stablehlo.broadcast_in_dim %cst_67, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %148 = stablehlo.multiply %147, %iterArg_46 : tensor<2xf32>
        %149 = stablehlo.add %146, %148 : tensor<2xf32>
        %cst_68 = stablehlo.constant dense<1.400000e+01> : tensor<f32>
        %150 = stablehlo.broadcast_in_dim %cst_68, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %151 = stablehlo.multiply %150, %97 : tensor<2xf32>
        %152 = stablehlo.add %149, %151 : tensor<2xf32>
        %cst_69 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
        %153 = stablehlo.broadcast_in_dim %cst_69, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %154 = stablehlo.multiply %153, %119 : tensor<2xf32>
        %155 = stablehlo.subtract %152, %154 : tensor<2xf32>
        %cst_70 = stablehlo.constant dense<-4.000000e+00> : tensor<f32>
        %156 = stablehlo.multiply %cst_70, %iterArg_49 : tensor<f32>
        %157 = stablehlo.broadcast_in_dim %156, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %158 = stablehlo.multiply %157, %121 : tensor<2xf32>
        %159 = stablehlo.broadcast_in_dim %iterArg_49, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %160 = stablehlo.multiply %159, %123 : tensor<2xf32>
        %161 = stablehlo.add %158, %160 : tensor<2xf32>
        %cst_71 = stablehlo.constant dense<1.100000e+01> : tensor<f32>
        %162 = stablehlo.broadcast_in_dim %cst_71, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %163 = stablehlo.multiply %162, %iterArg_46 : tensor<2xf32>
        %164 = stablehlo.subtract %161, %163 : tensor<2xf32>
        %cst_72 = stablehlo.constant dense<5.000000e+00> : tensor<f32>
        %165 = stablehlo.broadcast_in_dim %cst_72, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %166 = stablehlo.multiply %165, %97 : tensor<2xf32>
        %167 = stablehlo.subtract %164, %166 : tensor<2xf32>
        %cst_73 = stablehlo.constant dense<1.600000e+01> : tensor<f32>
        %168 = stablehlo.broadcast_in_dim %cst_73, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %169 = stablehlo.multiply %168, %119 : tensor<2xf32>
        %170 = stablehlo.add %167, %169 : tensor<2xf32>
        %171 = stablehlo.broadcast_in_dim %iterArg_49, dims = [] : (tensor<f32>) -> tensor<2xf32>
        %172 = stablehlo.multiply %171, %121 : tensor<2xf32>
        %173 = stablehlo.broadcast_in_dim %139, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
        %174 = stablehlo.broadcast_in_dim %155, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
        %175 = stablehlo.broadcast_in_dim %170, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
        %176 = stablehlo.broadcast_in_dim %172, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
        %177 = stablehlo.broadcast_in_dim %iterArg_46, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
        %178 = stablehlo.concatenate %173, %174, %175, %176, %177, dim = 0 : (tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<5x2xf32>
        %cst_74 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
        %179 = stablehlo.compare LT, %115, %cst_74, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %cst_75 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
        %cst_76 = stablehlo.constant dense<2.000000e-01> : tensor<f32>
        %180 = func.call @_where_1(%179, %cst_75, %cst_76) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %cst_77 = stablehlo.constant dense<-2.000000e-01> : tensor<f32>
        %181 = stablehlo.power %115, %cst_77 : tensor<f32>
        %cst_78 = stablehlo.constant dense<0.899999976> : tensor<f32>
        %182 = stablehlo.multiply %181, %cst_78 : tensor<f32>
        %183 = stablehlo.convert %180 : tensor<f32>
        %184 = stablehlo.maximum %182, %183 : tensor<f32>
        %cst_79 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
        %185 = stablehlo.minimum %cst_79, %184 : tensor<f32>
        %cst_80 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
        %186 = stablehlo.compare EQ, %115, %cst_80, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %cst_81 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
        %187 = stablehlo.multiply %iterArg_49, %cst_81 : tensor<f32>
        %188 = stablehlo.multiply %iterArg_49, %185 : tensor<f32>
        %189 = func.call @_where_0(%186, %187, %188) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %cst_82 = stablehlo.constant dense<0x7F800000> : tensor<f32>
        %cst_83 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
        %190 = func.call @clip(%189, %cst_82, %cst_83) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %c_84 = stablehlo.constant dense<1> : tensor<i32>
        %191 = stablehlo.add %iterArg_45, %c_84 : tensor<i32>
        %c_85 = stablehlo.constant dense<1> : tensor<i32>
        %192 = stablehlo.add %iterArg_45, %c_85 : tensor<i32>
        %cst_86 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
        %193 = stablehlo.compare LE, %115, %cst_86, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %194 = func.call @_where_2(%193, %191, %192) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
        %195 = func.call @_where_3(%193, %97, %iterArg_46) : (tensor<i1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
        %196 = func.call @_where_3(%193, %102, %iterArg_47) : (tensor<i1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
        %197 = func.call @_where_0(%193, %103, %iterArg_48) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %198 = func.call @_where_0(%193, %190, %190) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %199 = func.call @_where_0(%193, %iterArg_48, %iterArg_50) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
        %200 = func.call @_where_4(%193, %178, %iterArg_51) : (tensor<i1>, tensor<5x2xf32>, tensor<5x2xf32>) -> tensor<5x2xf32>
        stablehlo.return %iterArg_37, %iterArg_38, %iterArg_39, %iterArg_40, %iterArg_41, %iterArg_42, %iterArg_43, %iterArg_44, %194, %195, %196, %197, %198, %199, %200 : tensor<f32>, tensor<7xf32>, tensor<6x7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<7xf32>, tensor<i32>, tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<5x2xf32>
      }
      %84 = stablehlo.subtract %82, %83#13 : tensor<f32>
      %85 = stablehlo.subtract %83#11, %83#13 : tensor<f32>
      %86 = stablehlo.divide %84, %85 : tensor<f32>
      %87 = func.call @polyval(%83#14, %86) : (tensor<5x2xf32>, tensor<f32>) -> tensor<2xf32>
      %88 = func.call @dynamic_update_index_in_dim(%iterArg_34, %87, %iterArg_27) : (tensor<3x2xf32>, tensor<2xf32>, tensor<i32>) -> tensor<3x2xf32>
      %c_36 = stablehlo.constant dense<1> : tensor<i32>
      %89 = stablehlo.add %iterArg_27, %c_36 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_20, %iterArg_21, %iterArg_22, %iterArg_23, %iterArg_24, %iterArg_25, %iterArg_26, %89, %83#9, %83#10, %83#11, %83#12, %83#13, %83#14, %88 : tensor<3xf32>, tensor<7xf32>, tensor<6x7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<f32>, tensor<f32>, tensor<7xf32>, tensor<i32>, tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<5x2xf32>, tensor<3x2xf32>
    }
    %80 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %81 = stablehlo.concatenate %80, %79#15, dim = 0 : (tensor<1x2xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
    return %81 : tensor<4x2xf32>
  }
  func.func private @norm(%arg0: tensor<2xf32>) -> tensor<f32> {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<2xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
    %2 = stablehlo.sqrt %1 : tensor<f32>
    return %2 : tensor<f32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.select %arg0, %0, %arg2 : tensor<i1>, tensor<f32>
    return %1 : tensor<f32>
  }
  func.func private @_where_0(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @clip(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.maximum %0, %arg0 : tensor<f32>
    %2 = stablehlo.convert %arg1 : tensor<f32>
    %3 = stablehlo.minimum %2, %1 : tensor<f32>
    return %3 : tensor<f32>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<3xf32>, %arg1: tensor<i32>) -> tensor<f32> {
    %0 = stablehlo.dynamic_slice %arg0, %arg1, sizes = [1] : (tensor<3xf32>, tensor<i32>) -> tensor<1xf32>
    %1 = stablehlo.reshape %0 : (tensor<1xf32>) -> tensor<f32>
    return %1 : tensor<f32>
  }
  func.func private @_where_1(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @_where_2(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @_where_3(%arg0: tensor<i1>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> tensor<2xf32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<2xf32>
    return %0 : tensor<2xf32>
  }
  func.func private @_where_4(%arg0: tensor<i1>, %arg1: tensor<5x2xf32>, %arg2: tensor<5x2xf32>) -> tensor<5x2xf32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<5x2xf32>
    return %0 : tensor<5x2xf32>
  }
  func.func private @polyval(%arg0: tensor<5x2xf32>, %arg1: tensor<f32>) -> tensor<2xf32> {
    %0 = stablehlo.slice %arg0 [4:5, 0:2] : (tensor<5x2xf32>) -> tensor<1x2xf32>
    %1 = stablehlo.reshape %0 : (tensor<1x2xf32>) -> tensor<2xf32>
    %2 = stablehlo.slice %arg0 [3:4, 0:2] : (tensor<5x2xf32>) -> tensor<1x2xf32>
    %3 = stablehlo.reshape %2 : (tensor<1x2xf32>) -> tensor<2xf32>
    %4 = stablehlo.slice %arg0 [2:3, 0:2] : (tensor<5x2xf32>) -> tensor<1x2xf32>
    %5 = stablehlo.reshape %4 : (tensor<1x2xf32>) -> tensor<2xf32>
    %6 = stablehlo.slice %arg0 [1:2, 0:2] : (tensor<5x2xf32>) -> tensor<1x2xf32>
    %7 = stablehlo.reshape %6 : (tensor<1x2xf32>) -> tensor<2xf32>
    %8 = stablehlo.slice %arg0 [0:1, 0:2] : (tensor<5x2xf32>) -> tensor<1x2xf32>
    %9 = stablehlo.reshape %8 : (tensor<1x2xf32>) -> tensor<2xf32>
    %10 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %11 = stablehlo.fma %9, %10, %7 : tensor<2xf32>
    %12 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %13 = stablehlo.fma %11, %12, %5 : tensor<2xf32>
    %14 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %15 = stablehlo.fma %13, %14, %3 : tensor<2xf32>
    %16 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<2xf32>
    %17 = stablehlo.fma %15, %16, %1 : tensor<2xf32>
    return %17 : tensor<2xf32>
  }
  func.func private @dynamic_update_index_in_dim(%arg0: tensor<3x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<i32>) -> tensor<3x2xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c : (tensor<3x2xf32>, tensor<1x2xf32>, tensor<i32>, tensor<i32>) -> tensor<3x2xf32>
    return %1 : tensor<3x2xf32>
  }
}
