//! Transforms the columns of complex matrices, a tile at a time.

use std::sync::OnceLock;

use num_complex::Complex;
use rustfft::FftDirection;

use crate::movement::{Lines, Shared, Starts};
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

    /// The columns at the end of each matrix that are too few for half a tile.
    fn left(&self) -> usize {
        Some(self.width % T::LANES).filter(|left| 2 * left < T::LANES).unwrap_or(0)
    }

    /// Those of adjacent columns, and then those that pool what is left of each matrix.
    fn tiles(&self) -> [usize; 2] {
        [
            (self.width - self.left()).div_ceil(T::LANES) * self.matrices,
            (self.left() * self.matrices).div_ceil(T::LANES),
        ]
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
        let (source, left) = (source.map_or(data, Shared::read_only), self.left());
        let start = |matrix: usize, column: usize| matrix * rows.count * rows.stride + 2 * column;
        self.transform.for_each(whole + pooled, scratch, &|tile, mut buffers| {
            let mut single = [0; MAX_LANES];
            let starts = if tile < whole {
                let (matrix, first) = (tile / (whole / self.matrices), tile % (whole / self.matrices) * T::LANES);
                Starts::Halves([first, self.width.min(first + T::LANES) - T::LANES / 2].map(|it| start(matrix, it)))
            } else {
                let lanes = (tile - whole) * T::LANES..(left * self.matrices).min((tile - whole + 1) * T::LANES);
                let columns = lanes.clone().map(|lane| start(lane / left, self.width - left + lane % left));
                single.iter_mut().zip(columns).for_each(|(to, start)| *to = start);
                Starts::Single(&single[..lanes.len()])
            };
            // SAFETY: each tile has columns of its own.
            unsafe { source.load_columns(buffers[0], starts, rows) };
            self.transform.run(&mut buffers);
            scale(buffers[0], factor);
            // SAFETY: as above.
            unsafe { data.store_columns(buffers[0], starts, rows) };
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
            let starts = match lines.count == T::LANES {
                true => Starts::Halves([starts[0], starts[T::LANES / 2]]),
                false => Starts::Single(&starts[..lines.count]),
            };
            // SAFETY: nothing writes the input.
            unsafe { input.load_columns(buffers[0], starts, rows) };
            transform.run(&mut buffers);
            multiply(buffers[0], &by_tile[tile % tiles * height..][..height], Some(by_lane));
            // SAFETY: each tile has rows of its own.
            unsafe { transposed.store_rows(buffers[0], T::LANES, lines, 2 * height) };
        });
        self.steps[1].run(None, output, factor, scratch);
    }
}
