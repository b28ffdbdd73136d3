TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
export PATH := $(TARGET)/tools/bin:$(PATH):/usr/lib/llvm-22/bin
# Nothing here touches the user's own kernel cache.
export HLO_CACHE_DIR := $(TARGET)/kernel-cache

PYTHON_FILES := $(shell find crates docs lit-tests testdata -name '*.py' -o -name '*.pyi')
PYTHON_TESTS := crates/hlo-python/tests
DEMO := testdata/models/fourier_feature_grad.mlir

# The builds with and without LLVM put their programs in the same place.
.NOTPARALLEL:
.PHONY: bench build demo dist fuzz gpu-bundle test lint no-llvm-test unit-test lit-test python-test outside-test test-tools wheel

# hlo-opt and hlo-run in target/release, and the stand-in CUDA driver in target/sim.
build:
	@crates/tools/install build
	cargo build --release --package hlo-opt --package ptx-sim
	install -D $(TARGET)/release/libptx_sim.so $(TARGET)/sim/libcuda.so

demo: export PATH := $(TARGET)/release:$(PATH)
demo: build
	@printf '\n== Optimize a gradient that JAX exported\n'
	hlo-opt -O $(DEMO) -o $(TARGET)/demo.mlir
	@cat $(TARGET)/demo.mlir
	@printf '\n== Compile it to PTX for an H100\n'
	hlo-opt $(TARGET)/demo.mlir --emit=ptx -o $(TARGET)/demo.ptx
	@grep -E '^\.(target|visible)' $(TARGET)/demo.ptx
	@printf '\n== Run it on a GPU, or on the CPU if there is none, and check it against the interpreter\n'
	hlo-run $(DEMO) --random-inputs --compare=interp
	@printf '\n== Run its PTX on the simulator, and check that too\n'
	LD_LIBRARY_PATH=$(TARGET)/sim hlo-run $(DEMO) --device=cuda --random-inputs --compare=interp

# ONLY may name some of the benchmarks, and WORKLOADS programs of your own.
bench: export PATH := $(TARGET)/release:$(TARGET)/peers/bin:$(PATH)
bench: export CHART := $(TARGET)/benchmarks.svg
# The peers allocate their results on each run. This keeps them from paying for page faults.
bench: export GLIBC_TUNABLES := glibc.malloc.mmap_max=0:glibc.malloc.arena_max=1:glibc.malloc.trim_threshold=0x7fffffffff
bench: build
	@crates/tools/install bench
	$(TARGET)/peers/bin/python -Bu crates/tools/bench/main.py $(ONLY) $(WORKLOADS)

dist: build
	@crates/tools/install dist
	crates/tools/dist

# The Python package, with both programs and the plugin for JAX, in target/wheels.
wheel: LICENSES := crates/hlo-python/python/hlo/licenses
wheel:
	@crates/tools/install wheel
	install -D -m 644 /usr/share/doc/llvm-22-dev/copyright $(LICENSES)/LLVM
	install -m 644 /usr/share/doc/libzstd1/copyright $(LICENSES)/libzstd
	python3 crates/tools/licenses.py $(LICENSES) hlo-python
	maturin build --release --manifest-path crates/hlo-python/Cargo.toml --out $(TARGET)/wheels
	rm -r $(LICENSES)

FUZZ_TARGETS ?= parse pipeline optimize bytecode
FUZZ_SECONDS ?= 600
# Instrumented code is slow to compile, and this level gives most of the speed. Coverage counters do not survive even local LTO.
fuzz: export RUSTFLAGS += -Copt-level=1
fuzz: export CARGO_PROFILE_DEV_LTO := off
fuzz: export PATH := $(TARGET)/fuzz/bin:$(PATH)
fuzz:
	@crates/tools/install fuzz
	for target in $(FUZZ_TARGETS); do \
	  cargo fuzz run --fuzz-dir crates/hlo-fuzz --target-dir $(TARGET)/fuzz --features targets --dev --sanitizer none \
	    $$target -- -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 -print_final_stats=1 $(FUZZ_FLAGS) || exit; \
	done

gpu-bundle: build
	@crates/tools/install gpu-bundle
	crates/tools/gpu-bundle

test: lint no-llvm-test unit-test lit-test python-test outside-test

lint: test-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --features hlo-fuzz/targets -- -D warnings
	crates/tools/module_cycles.py
	ruff format --no-cache --line-length 120 --check $(PYTHON_FILES)
	ruff check --no-cache $(PYTHON_FILES)
	mypy --strict --ignore-missing-imports --cache-dir $(TARGET)/mypy $(filter-out $(PYTHON_TESTS)/%,$(PYTHON_FILES))

# With `--workspace`, only our own three crates that have the feature compile again.
no-llvm-test: test-tools
	cargo tree --package hlo-opt --no-default-features --edges no-dev >$(TARGET)/no-llvm-tree
	! grep llvm-sys $(TARGET)/no-llvm-tree
	cargo clippy --workspace --no-default-features --test without_llvm -- -D warnings
	cargo test --workspace --no-default-features --test without_llvm

unit-test: test-tools
	cargo test --workspace

# Building the tests too keeps the features of dependencies as `unit-test` has them, so nothing compiles twice.
lit-test: test-tools
	cargo build --workspace --all-targets
	lit --succinct --verbose lit-tests

python-test: export PATH := $(TARGET)/debug:$(PATH)
python-test: test-tools
	cargo build --workspace --all-targets
	$(TARGET)/jax/bin/python -B -m pytest --quiet -p no:cacheprovider $(PYTHON_TESTS)
	install -D $(TARGET)/debug/libptx_sim.so $(TARGET)/debug/sim/libcuda.so
	LD_LIBRARY_PATH=$(TARGET)/debug/sim $(TARGET)/jax/bin/python -B crates/tools/jax_advice.py
	$(TARGET)/jax/bin/python -B crates/tools/sharded_step.py
	$(TARGET)/jax/bin/python -B crates/tools/jax_export.py

outside-test: test-tools
	crates/tools/outside-crate

test-tools:
	@crates/tools/install test
