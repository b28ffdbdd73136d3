//! Keeps the table of `docs/ops.md` true. Each op of the op table is tried on its uses in this repository's programs.

use std::fs;
use std::path::{Path, PathBuf};

use hlo_eval::Datum;
use hlo_ir::ops::{CoreOp, OpSpec, Site, Syntax};
use hlo_ir::{Dictionary, ElementType, Function, Literal, Module, NewOp, Op, OpKind, Position, Scalar, TensorType};
use hlo_ir::{Trait, Type};

const TABLE_HEAD: &str = "| Op | Read and verified | Interpreted | Compiled |\n|---|---|---|---|\n";
const MOST_BYTES: usize = 1 << 20;

/// These depend on the rest of a program or on its devices, so they cannot be tried alone. A row holds the start of a name.
const STATED: &[(&str, &str, &str)] = &[
    ("check.", "yes", "on the host"),
    ("func.call", "yes", "inlined"),
    ("sdy.manual_computation", "on its mesh", "no"),
    ("sdy.mesh", "yes", "no"),
    ("stablehlo.all_", "on a mesh", "no"),
    ("stablehlo.async_", "yes", "no"),
    ("stablehlo.collective_reduce", "on one device", "no"),
    ("stablehlo.collective_", "on a mesh", "no"),
    ("stablehlo.cross-replica-sum", "on one device", "no"),
    ("stablehlo.reduce_scatter", "on a mesh", "no"),
    ("stablehlo.composite", "yes", "inlined"),
    ("stablehlo.custom_call", "some targets", "some targets"),
    ("stablehlo.cholesky", "yes", "yes"),
    ("stablehlo.fft", "yes", "yes"),
    ("stablehlo.triangular_solve", "yes", "yes"),
    ("stablehlo.uniform_", "yes", "physicalized"),
    ("stablehlo.while", "yes", "yes"),
    ("stablehlo.if", "yes", "yes"),
    ("stablehlo.case", "yes", "yes"),
];

/// The plan carries these out without a kernel.
const FREE: &[&str] = &[
    "arith.constant",
    "sdy.named_computation",
    "sdy.propagation_barrier",
    "sdy.reshard",
    "sdy.sharding_constraint",
    "sdy.sharding_group",
    "stablehlo.after_all",
    "stablehlo.create_token",
    "stablehlo.get_tuple_element",
    "stablehlo.optimization_barrier",
    "stablehlo.tuple",
    "tensor.cast",
];

#[test]
fn the_page_lists_every_op() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (path, mut modules) = (root.join("docs/ops.md"), scalar_examples());
    for file in ["lit-tests", "testdata"].into_iter().flat_map(|folder| programs(&root.join(folder))) {
        let text = fs::read_to_string(file).unwrap();
        let chunks = text.split("\n// -----").flat_map(|chunk| chunk.split("\n//--- ").enumerate());
        let chunks = chunks.map(|(index, chunk)| if index == 0 { chunk } else { chunk.split_once('\n').unwrap().1 });
        modules
            .extend(chunks.filter_map(|chunk| hlo_syntax::parse(chunk).ok()).filter(|it| hlo_ir::verify(it).is_ok()));
    }
    let mut specs: Vec<&OpSpec> = OpSpec::all().collect();
    specs.sort_by_key(|spec| (!spec.name.starts_with("stablehlo."), spec.name));
    let table: String = specs.into_iter().map(|spec| row(spec, &modules)).collect();

    let page = fs::read_to_string(&path).unwrap();
    let (prose, listed) = page.split_once(TABLE_HEAD).expect("the page ends with its table");
    if std::env::var_os("HLO_UPDATE_DOCS").is_some() {
        return fs::write(path, [prose, TABLE_HEAD, &table].concat()).unwrap();
    }
    assert!(listed == table, "docs/ops.md is stale; run `HLO_UPDATE_DOCS=1 cargo test --workspace --test coverage`");
}

fn programs(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { programs(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

fn row(spec: &OpSpec, modules: &[Module]) -> String {
    let mut uses = Vec::new();
    for module in modules {
        for function in module.functions().chain([&module.globals]) {
            let ops = function.walk(function.body()).filter(|op| function.kind(*op).name() == spec.name);
            uses.extend(ops.map(|op| (module, function, op)));
        }
    }
    let answer = |is_so: bool| if is_so { "yes" } else { "no" };
    let (interpreted, compiled) = match STATED.iter().find(|(name, ..)| spec.name.starts_with(name)) {
        Some((_, interpreted, compiled)) => (*interpreted, *compiled),
        None if CoreOp::from_name(spec.name).is_some() => ("legalized", "legalized"),
        None if spec.traits.contains(&Trait::Terminator) || FREE.contains(&spec.name) => ("yes", "yes"),
        None if uses.is_empty() => ("untried", "untried"),
        None => (
            answer(uses.iter().any(|(module, function, op)| is_interpreted(module, function, *op))),
            answer(uses.iter().any(|(_, function, op)| hlo_fusion::role(function, *op).is_ok())),
        ),
    };
    let forms = if matches!(spec.syntax, Syntax::Generic) { "generic form" } else { "both forms" };
    format!("| `{}` | {forms} | {interpreted} | {compiled} |\n", spec.name)
}

/// Whether `op` runs by itself, on its constants and on ones.
fn is_interpreted(module: &Module, function: &Function, op: Op) -> bool {
    let mut inner = function.regions(op).iter().flat_map(|region| function.walk(*region));
    // A loop need not end on inputs that it was not written for.
    if inner.any(|op| matches!(function.kind(op), OpKind::While(_) | OpKind::Call(_))) {
        return false;
    }
    let definitions = function.free_values(&[op]).into_iter().filter_map(|value| function.defining_op(value));
    let mut ops: Vec<Op> = definitions.filter(|op| matches!(function.kind(*op).plain(), OpKind::Constant(_))).collect();
    ops.push(op);
    let (inputs, results) = (function.free_values(&ops), function.results(op).collect::<Vec<_>>());
    let is_small = |ty: &Type| ty.as_tensor().and_then(TensorType::byte_size).is_none_or(|size| size <= MOST_BYTES);
    let arguments: Option<Vec<Datum>> = function.types(&inputs).iter().map(ones).collect();
    let alone = function.outline("alone".into(), &inputs, &ops, &results);
    function.types(&inputs).iter().chain(&alone.result_types).all(is_small)
        && arguments.is_some_and(|arguments| hlo_eval::call(module, &alone, arguments).is_ok())
}

fn ones(ty: &Type) -> Option<Datum> {
    match &ty.stored() {
        Type::Token => Some(Datum::Token),
        Type::Tuple(members) => members.iter().map(ones).collect::<Option<_>>().map(Datum::Tuple),
        stored => {
            let tensor = stored.as_tensor()?;
            let shape: Vec<i64> =
                tensor.shape().iter().map(|size| if *size == hlo_ir::DYNAMIC { 1 } else { *size }).collect();
            Literal::splat(&shape, Scalar::from_f64(tensor.element(), 1.0)).map(Datum::Tensor)
        }
    }
}

/// Each op that needs no attribute, on each of a few scalar types that it accepts.
fn scalar_examples() -> Vec<Module> {
    let example = |spec: &OpSpec, element: ElementType| {
        let (mut function, ty) = (Function::new("main".into()), Type::from(TensorType::scalar(element)));
        let (body, kind) = (function.body(), (spec.build)(&mut Dictionary::default()).ok()?);
        let operands = vec![function.add_argument(body, ty.clone()); *spec.operands.start()];
        let site = Site { operands: function.types(&operands).into(), results: vec![ty].into(), regions: Vec::new() };
        let types = kind.infer(&site).ok().filter(|types| types.len() == 1)?;
        let result = function.insert_value(Position::EndOf(body), NewOp::new(kind, &operands, types));
        function.finish(&[result]);
        let mut module = Module::default();
        module.insert(function);
        Some(module)
    };
    let elements = [ElementType::F32, ElementType::I32, ElementType::Bool];
    OpSpec::all().flat_map(|spec| elements.map(|element| example(spec, element))).flatten().collect()
}
