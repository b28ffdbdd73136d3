//! Transforms of one length on a tile of signals: a stage for each factor, or Bluestein's algorithm.

use std::sync::OnceLock;

use num_complex::{Complex, Complex64};
use rustfft::{FftDirection, FftPlanner};

use crate::real::{Real, narrow, root};
use crate::stage::{MAX_RADIX, Stage, multiply};

/// About how many points of one signal a task takes on: enough to hide the cost of handing it to a thread.
pub(crate) const TASK_POINTS: usize = 1 << 14;

/// A tile, and another that the stages take turns with.
pub(crate) type Buffers<'a, T> = [&'a mut [T]; 2];

pub(crate) struct TileTransform<T> {
    pub length: usize,
    pub direction: FftDirection,
    /// The length of the stages, which is longer for Bluestein's algorithm.
    inner: usize,
    tables: OnceLock<Box<Tables<T>>>,
}

struct Tables<T> {
    stages: Vec<Stage<T>>,
    convolution: Option<Convolution<T>>,
}

/// Bluestein's algorithm is a convolution with the conjugate of a chirp, whose spectrum this has.
struct Convolution<T> {
    chirp: Vec<Complex<T>>,
    spectrum: Vec<Complex<T>>,
    inverse: Vec<Stage<T>>,
}

impl<T: Real> TileTransform<T> {
    pub fn new(length: usize, direction: FftDirection) -> Self {
        let smooth = (2 * length - 1..=4 * length).filter(|it| radices(*it, 8).is_some()).take(8);
        let convolution = smooth.map(|inner| (2 * cost(inner) + 10 * inner, inner));
        let (_, inner) = convolution.chain([(cost(length), length)]).min().expect("there is a choice");
        Self { length, direction, inner, tables: OnceLock::new() }
    }

    /// Each buffer has room for the spectra of two real signals.
    fn buffer_len(&self) -> usize {
        (self.inner + 2) * 2 * T::LANES
    }

    fn tiles_per_task(&self, tiles: usize) -> usize {
        let least = TASK_POINTS.div_ceil(self.inner * T::LANES);
        if tiles < 3 * least { tiles } else { least }
    }

    /// What [`TileTransform::for_each`] needs.
    pub fn scratch_len(&self, tiles: usize) -> usize {
        2 * self.buffer_len() * tiles.div_ceil(self.tiles_per_task(tiles)).min(hlo_threads::cores())
    }

    /// Runs `work` on the index of each tile.
    pub fn for_each(&self, tiles: usize, scratch: &mut [T], work: &(dyn Fn(usize, Buffers<T>) + Sync)) {
        let (size, buffer_len) = (self.tiles_per_task(tiles), self.buffer_len());
        hlo_threads::for_each_with(tiles.div_ceil(size), scratch, 2 * buffer_len, |task, own| {
            for tile in task * size..tiles.min((task + 1) * size) {
                work(tile, own.split_at_mut(buffer_len).into());
            }
        });
    }

    /// Leaves the result in what is then the first buffer.
    pub fn run(&self, buffers: &mut Buffers<T>) {
        let Tables { stages, convolution } = &**self.tables.get_or_init(|| self.tables().into());
        let Some(Convolution { chirp, spectrum, inverse }) = convolution else { return run_stages(stages, buffers) };
        multiply(buffers[0], chirp, None);
        buffers[0][self.length * 2 * T::LANES..].fill(T::zero());
        run_stages(stages, buffers);
        multiply(buffers[0], spectrum, None);
        run_stages(inverse, buffers);
        multiply(buffers[0], chirp, None);
    }

    fn tables(&self) -> Tables<T> {
        let Self { length, direction, inner, .. } = *self;
        let stages = |direction| {
            let stage = |done: &mut usize, radix| {
                *done *= radix;
                Some(Stage::new(radix, *done / radix, inner / *done, direction))
            };
            radices(inner, MAX_RADIX).expect("its cost is finite").into_iter().scan(1, stage).collect()
        };
        let convolution = (inner != length).then(|| {
            let chirp = Vec::from_iter((0..length).map(|index| root::<f64>(index * index, 2 * length, direction)));
            let entry = |index: usize| chirp.get(index.min(inner - index)).map_or(Complex64::ZERO, |it| it.conj());
            let mut spectrum = Vec::from_iter((0..inner).map(|index| entry(index) / inner as f64));
            FftPlanner::new().plan_fft(inner, direction).process(&mut spectrum);
            let [chirp, spectrum] = [chirp, spectrum].map(|it| it.into_iter().map(narrow).collect());
            Convolution { chirp, spectrum, inverse: stages(direction.opposite_direction()) }
        });
        Tables { stages: stages(direction), convolution }
    }
}

fn run_stages<T: Real>(stages: &[Stage<T>], [from, to]: &mut Buffers<T>) {
    for stage in stages {
        stage.run(from, to);
        std::mem::swap(from, to);
    }
}

/// The largest first, since the first stage has no twiddle factors. `None` if one would be above `most`.
fn radices(mut length: usize, most: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    for radix in [9, 8, 4, 2].into_iter().chain((3..=most).step_by(2)) {
        // Two fours are cheaper than an eight and a two.
        while length.is_multiple_of(radix) && (radix != 8 || length.trailing_zeros() != 4) {
            radices.push(radix);
            length /= radix;
        }
    }
    radices.sort_by(|a, b| b.cmp(a));
    (length == 1).then_some(radices)
}

/// Roughly in half cycles. Each stage loads and stores the tile, and a large radix is bound by its FMAs.
fn cost(length: usize) -> usize {
    let stage = |radix: &usize| if *radix <= 9 { 10 } else { 10 + radix };
    radices(length, MAX_RADIX).map_or(usize::MAX, |radices| length * radices.iter().map(stage).sum::<usize>())
}

pub(crate) fn scale<T: Real>(tile: &mut [T], factor: Option<T>) {
    #[inline(always)]
    fn scale<S: pulp::Simd, T: Real>(_: S, tile: &mut [T], factor: T) {
        tile.iter_mut().for_each(|it| *it = *it * factor);
    }
    factor.into_iter().for_each(|factor| hlo_simd::dispatch!(scale(tile, factor)));
}
