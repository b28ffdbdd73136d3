//! Transforms the columns of complex matrices, a tile at a time.

use std::sync::OnceLock;

use num_complex::Complex;
use rustfft::FftDirection;

use crate::movement::{Lines, Shared};
use crate::real::{Real, root};
use crate::stage::multiply;
use crate::tile::{TileTransform, scale};

const MAX_LANES: usize = 16;

pub(crate) struct Columns<T> {
    transform: TileTransform<T>,
    matrices: usize,
    width: usize,
}

impl<T: Real> Columns<T> {
    pub fn new([matrices, height, width]: [usize; 3], direction: FftDirection) -> Self {
        Self { transform: TileTransform::new(height, direction), matrices, width }
    }

    /// Those of adjacent columns, and then those that pool what is left of each matrix.
    fn tiles(&self) -> [usize; 2] {
        [self.width / T::LANES * self.matrices, (self.width % T::LANES * self.matrices).div_ceil(T::LANES)]
    }

    fn rows(&self) -> Lines {
        Lines { first: 0, stride: 2 * self.width, count: self.transform.length }
    }

    pub fn scratch_len(&self) -> usize {
        self.transform.scratch_len(self.tiles().iter().sum())
    }

    /// Works in place, unless there is a `source`.
    pub fn run(&self, source: Option<&[T]>, data: &mut [T], factor: Option<T>, scratch: &mut [T]) {
        let ([whole, pooled], rows, data) = (self.tiles(), self.rows(), Shared::new(data));
        let (source, left) = (source.map_or(data, Shared::read_only), self.width % T::LANES);
        self.transform.for_each(whole + pooled, scratch, &|tile, mut buffers| {
            let (first, skipped, each) =
                if tile < whole { (tile, 0, self.width - left) } else { (tile - whole, self.width - left, left) };
            let (mut matrix, mut column) = (first * T::LANES / each, first * T::LANES % each);
            let (mut starts, count) = ([0; MAX_LANES], T::LANES.min(each * self.matrices - first * T::LANES));
            for start in &mut starts[..count] {
                *start = matrix * rows.count * rows.stride + 2 * (skipped + column);
                (matrix, column) = if column + 1 == each { (matrix + 1, 0) } else { (matrix, column + 1) };
            }
            // SAFETY: each tile has columns of its own.
            unsafe { source.load_columns(buffers[0], &starts[..count], rows) };
            self.transform.run(&mut buffers);
            scale(buffers[0], factor);
            // SAFETY: as above.
            unsafe { data.store_columns(buffers[0], &starts[..count], rows) };
        });
    }
}

/// The four-step algorithm, which gives one long signal tiles for every core. It is read as a matrix, whose columns are
/// transformed, twiddled and stored as rows. The columns of that are transformed in place.
pub(crate) struct FourStep<T> {
    steps: [Columns<T>; 2],
    /// A twiddle factor is that of the first column of its tile times that of its lane.
    twiddles: OnceLock<(Vec<Complex<T>>, Vec<T>)>,
}

impl<T: Real> FourStep<T> {
    pub fn new([signals, height, width]: [usize; 3], direction: FftDirection) -> Self {
        let steps = [[signals, height, width], [signals, width, height]].map(|shape| Columns::new(shape, direction));
        Self { steps, twiddles: OnceLock::new() }
    }

    fn tiles_per_signal(&self) -> usize {
        self.steps[0].width.div_ceil(T::LANES)
    }

    pub fn scratch_len(&self) -> usize {
        let [first, second] = &self.steps;
        first.transform.scratch_len(first.matrices * self.tiles_per_signal()).max(second.scratch_len())
    }

    pub fn run(&self, input: &[T], output: &mut [T], factor: Option<T>, scratch: &mut [T]) {
        let (Columns { transform, matrices, width }, rows) = (&self.steps[0], self.steps[0].rows());
        let (height, tiles) = (rows.count, self.tiles_per_signal());
        let (by_tile, by_lane) = self.twiddles.get_or_init(|| {
            let twiddle = |row: usize, column: usize| root::<T>(row * column, height * width, transform.direction);
            let by_tile = (0..tiles * height).map(|index| twiddle(index % height, index / height * T::LANES));
            let part = |row, index: usize| {
                let Complex { re, im } = twiddle(row, index % T::LANES);
                if index < T::LANES { re } else { im }
            };
            let by_lane = (0..height).flat_map(|row| (0..2 * T::LANES).map(move |index| part(row, index)));
            (by_tile.collect(), by_lane.collect())
        });
        let (input, transposed) = (Shared::read_only(input), Shared::new(output));
        transform.for_each(matrices * tiles, scratch, &|tile, mut buffers| {
            let (signal, column) = (tile / tiles * height * rows.stride, tile % tiles * T::LANES);
            let starts: [_; MAX_LANES] = std::array::from_fn(|lane| signal + 2 * (column + lane));
            let lines =
                Lines { first: signal + 2 * height * column, stride: 2 * height, count: T::LANES.min(width - column) };
            // SAFETY: nothing writes the input.
            unsafe { input.load_columns(buffers[0], &starts[..lines.count], rows) };
            transform.run(&mut buffers);
            multiply(buffers[0], &by_tile[tile % tiles * height..][..height], Some(by_lane));
            // SAFETY: each tile has rows of its own.
            unsafe { transposed.store_rows(buffers[0], T::LANES, lines, 2 * height) };
        });
        self.steps[1].run(None, output, factor, scratch);
    }
}
