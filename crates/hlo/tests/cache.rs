//! The kernel cache: what shares an entry, and what becomes of a bad one.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hlo::{Cache, Device, Executable, Form, FpMode, Module, Options, Pipeline, Target, Verdict};
use tempfile::{TempDir, tempdir};

const HIT: (usize, usize) = (1, 0);
const MISS: (usize, usize) = (0, 1);

const SUM: &str = "func.func @main(%x: tensor<4x4xf32>) -> tensor<4xf32> {
  %start = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0]
    : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}";

fn times(constant: &str) -> String {
    format!(
        "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {{
           %c = stablehlo.constant dense<{constant}> : tensor<4xf32>
           %0 = stablehlo.multiply %x, %c : tensor<4xf32>
           return %0 : tensor<4xf32>
         }}"
    )
}

/// Each is launched as a kernel of its own.
fn with_kernels(names: &[&str]) -> String {
    let (ty, mut calls, mut kernels) = ("tensor<4xi32>", String::new(), String::new());
    for (place, name) in names.iter().enumerate() {
        let composite = format!("stablehlo.composite \"hlo.fusion\" %v{place} {{decomposition = @{name}}}");
        calls += &format!("%v{} = {composite} : ({ty}) -> {ty}\n", place + 1);
        kernels += &format!(
            "func.func private @{name}(%x: {ty}) -> {ty} {{
               %0 = stablehlo.multiply %x, %x : {ty} loc(\"{name}\")
               return %0 : {ty}
             }}\n"
        );
    }
    format!("func.func @main(%v0: {ty}) -> {ty} {{\n{calls} return %v{} : {ty} }}\n{kernels}", names.len())
}

fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    set_mode(folder.path(), 0o700);
    folder
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn strictly(cache: Cache) -> Options {
    let mut options = Options::default();
    (options.cache, options.fp) = (cache, FpMode::Strict);
    options
}

/// Checks the result against the interpreter's, bit for bit, and gives the hits and the misses.
fn run_with(options: &Options, text: &str) -> (usize, usize) {
    let module = Module::parse("test.mlir", text).unwrap();
    let [compiled, reference] =
        [Device::Cpu, Device::Interp].map(|device| Executable::compile(&module, "main", device, options).unwrap());
    let inputs = compiled.random_inputs(0).unwrap();
    let (found, expected) = (compiled.run(&inputs).unwrap(), reference.run(&inputs).unwrap());
    if text.contains("reduce") {
        assert_eq!(module.compare("main", &inputs, &found, &expected, options).unwrap(), [Verdict::Agrees], "{text}");
    } else {
        assert_eq!(found, expected, "{text}");
    }
    (options.cache.hits(), options.cache.misses())
}

fn run(folder: impl AsRef<Path>, text: &str) -> (usize, usize) {
    let options = strictly(Cache::in_folder(folder.as_ref()));
    let counts = run_with(&options, text);
    assert_eq!(options.cache.warning(), None);
    counts
}

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "hlo-kernel")).collect()
}

/// Runs a program that is not in the cache, and gives its entry.
fn add(folder: &TempDir, text: &str) -> PathBuf {
    let before = entries(folder);
    assert_eq!(run(folder, text), MISS);
    entries(folder).into_iter().find(|path| !before.contains(path)).unwrap()
}

#[test]
fn programs_that_differ_a_little_do_not_collide() {
    let folder = folder();
    let programs = [
        times("0.0"),
        times("-0.0"),
        times("0.0").replace("f32", "f64"),
        times("0.0").replace("f32", "f16"),
        times("0.0").replace("f32", "bf16"),
        times("0.0").replace("4x", "5x"),
        SUM.to_owned(),
        SUM.replace("[0]", "[1]"),
        SUM.replace("stablehlo.add", "stablehlo.maximum"),
    ];
    for counts in [MISS, HIT] {
        programs.iter().for_each(|text| assert_eq!(run(&folder, text), counts, "{text}"));
    }
}

#[test]
fn the_target_the_mode_and_a_proved_range_are_in_the_key() {
    let folder = folder();
    let masked = |mask: i32| {
        format!(
            "func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {{
               %mask = stablehlo.constant dense<{mask}> : tensor<4xi32>
               %0 = stablehlo.and %x, %mask : tensor<4xi32>
               %1 = stablehlo.composite \"hlo.fusion\" %0 {{decomposition = @divide}} : (tensor<4xi32>) -> tensor<4xi32>
               return %1 : tensor<4xi32>
             }}
             func.func private @divide(%x: tensor<4xi32>) -> tensor<4xi32> {{
               %0 = stablehlo.divide %x, %x : tensor<4xi32>
               return %0 : tensor<4xi32>
             }}"
        )
    };
    let cases = [
        (Target::Sm80, FpMode::Strict, -1),
        (Target::Sm86, FpMode::Strict, -1),
        (Target::Sm80, FpMode::Safe, -1),
        (Target::Sm80, FpMode::Safe, 3),
        (Target::Sm80, FpMode::Safe, 7),
    ];
    for counts in [MISS, HIT] {
        for (target, fp, mask) in cases {
            let mut options = strictly(Cache::in_folder(folder.path()));
            (options.target, options.fp) = (target, fp);
            let mut module = Module::parse("test.mlir", masked(mask)).unwrap();
            Pipeline::parse("codegen").unwrap().run(&mut module, &options).unwrap();
            assert_eq!((options.cache.hits(), options.cache.misses()), counts, "{target} {fp} {mask}");
        }
    }
}

#[test]
fn a_kernel_that_works_in_place_has_its_own_entry() {
    let update = |first: &str| {
        format!(
            "func.func @main(%x: tensor<65536xf32>, %y: tensor<2xf32>, %i: tensor<i32>) -> tensor<65536xf32> {{
               %0 = {first} : (tensor<65536xf32>) -> tensor<65536xf32>
               %1 = stablehlo.composite \"hlo.fusion\" %0, %y, %i {{decomposition = @update}}
                 : (tensor<65536xf32>, tensor<2xf32>, tensor<i32>) -> tensor<65536xf32>
               return %1 : tensor<65536xf32>
             }}
             func.func private @update(%x: tensor<65536xf32>, %y: tensor<2xf32>, %i: tensor<i32>) -> tensor<65536xf32> {{
               %0 = stablehlo.dynamic_update_slice %x, %y, %i
                 : (tensor<65536xf32>, tensor<2xf32>, tensor<i32>) -> tensor<65536xf32>
               return %0 : tensor<65536xf32>
             }}"
        )
    };
    let folder = folder();
    // An input is never overwritten, and the result of another kernel is.
    assert_eq!(run(&folder, &update("stablehlo.reshape %x")), MISS);
    assert_eq!(run(&folder, &update("stablehlo.negate %x")), (0, 2));
}

#[test]
fn names_and_locations_do_not_matter() {
    let folder = folder();
    assert_eq!(run(&folder, &with_kernels(&["one"])), MISS);
    assert_eq!(run(&folder, &with_kernels(&["other", "third"])), (2, 0));

    let ptx = |name: &str, cache: &Cache| {
        let module = Module::parse("test.mlir", with_kernels(&[name])).unwrap();
        module.emit(Form::Ptx, &strictly(cache.clone())).unwrap()
    };
    let cache = Cache::in_folder(folder.path());
    assert!(ptx("one", &cache).contains(".entry hlo_one("));
    assert_eq!(ptx("other", &cache), ptx("other", &Cache::disabled()));
    assert_eq!((cache.hits(), cache.misses()), (1, 1));
}

#[test]
fn a_damaged_entry_is_compiled_again_and_replaced() {
    let (folder, text) = (folder(), times("2.0"));
    let (path, another) = (add(&folder, &text), add(&folder, &times("3.0")));
    let good = fs::read(&path).unwrap();
    let (half, version) = (good.len() / 2, good.iter().position(|byte| *byte == b'\n').unwrap() - 1);
    let altered = |place: usize| {
        let mut bytes = good.clone();
        bytes[place] ^= 1;
        bytes
    };
    let cases = [
        ("empty", Vec::new()),
        ("truncated", good[..half].to_vec()),
        ("short of a byte", good[..good.len() - 1].to_vec()),
        ("too long", [&good[..], &[0]].concat()),
        ("half written", [&good[..half], &vec![0; good.len() - half]].concat()),
        ("of an older format", altered(version)),
        ("with another checksum", altered(version + 2)),
        ("altered", altered(half)),
        ("another kernel's", fs::read(another).unwrap()),
    ];
    for (damage, bytes) in cases {
        fs::write(&path, bytes).unwrap();
        assert_eq!([run(&folder, &text), run(&folder, &text)], [MISS, HIT], "{damage}");
    }
}

#[test]
fn only_the_user_can_read_the_cache() {
    let parent = folder();
    let folder = parent.path().join("made/here");
    run(&folder, SUM);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&folder), 0o700);
    fs::read_dir(&folder).unwrap().for_each(|file| assert_eq!(mode(&file.unwrap().path()), 0o600));
}

#[test]
fn what_others_could_write_is_not_trusted() {
    let folder = folder();
    set_mode(&add(&folder, SUM), 0o666);
    assert_eq!([run(&folder, SUM), run(&folder, SUM)], [MISS, HIT]);
    for mode in [0o770, 0o707] {
        set_mode(folder.path(), mode);
        let options = strictly(Cache::in_folder(folder.path()));
        assert_eq!([run_with(&options, SUM), run_with(&options, &times("2.0"))], [MISS, (0, 2)]);
        assert!(options.cache.warning().unwrap().contains("other users may write to it"));
        assert_eq!(entries(&folder).len(), 1);
    }
}

#[test]
fn a_read_only_folder_still_serves() {
    let folder = folder();
    add(&folder, SUM);
    set_mode(folder.path(), 0o500);
    assert_eq!(run(&folder, SUM), HIT);
    let options = strictly(Cache::in_folder(folder.path()));
    assert_eq!(run_with(&options, &times("2.0")), MISS);
    assert!(options.cache.warning().unwrap().ends_with("it is read-only"));
    set_mode(folder.path(), 0o700);
}

#[test]
fn the_least_recently_used_entries_are_evicted() {
    let (folder, texts) = (folder(), ["2.0", "3.0", "4.0", "5.0"].map(times));
    let abandoned = folder.path().join("partial-abc.hlo-kernel");
    let mut paths = Vec::from_iter(texts.iter().map(|text| add(&folder, text)));
    fs::write(&abandoned, "half").unwrap();
    paths.insert(0, abandoned);
    for (place, path) in (1..).zip(&paths) {
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(place)).unwrap();
    }
    assert_eq!(run(&folder, &texts[0]), HIT);

    let options = strictly(Cache::in_folder(folder.path()).with_limit(4 * 4096));
    assert_eq!(run_with(&options, &times("6.0")), MISS);
    assert_eq!(Vec::from_iter(paths.iter().map(|path| path.exists())), [false, true, false, false, true]);
    for constant in 7..15 {
        run_with(&options, &times(&format!("{constant}.0")));
        let held = options.cache.statistics().unwrap();
        assert!(held.entries >= 3 && held.bytes <= held.limit_bytes, "{held:?}");
    }
}

#[test]
fn a_reset_removes_only_entries() {
    let folder = folder();
    let (options, own) = (strictly(Cache::in_folder(folder.path())), folder.path().join("notes.txt"));
    fs::write(&own, "mine").unwrap();
    run_with(&options, SUM);
    options.cache.reset().unwrap();
    assert_eq!(Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path())), [own]);
    assert_eq!(run_with(&options, SUM), MISS);
}
