//! Runs a routine on matrices of `Complex64`, rounded to the element type under test.

use hlo_ir::{ElementType, LinearAlgebra, Routine};
use hlo_lapack::Matrix;
use hlo_linalg::Solver;
use num_complex::Complex64;

pub type Dense = Matrix<Complex64>;

pub const ELEMENTS: [Element; 4] =
    [Element(ElementType::F32), Element(ElementType::F64), Element(ElementType::C64), Element(ElementType::C128)];

#[derive(Clone, Copy, Debug)]
pub struct Element(pub ElementType);

/// The bytes of one result.
pub struct Output(pub Vec<u8>, Element);

impl Element {
    pub fn is_single(self) -> bool {
        self.0.real_part() == ElementType::F32
    }

    fn bytes(self) -> usize {
        (if self.is_single() { 4 } else { 8 }) * if self.0.is_complex() { 2 } else { 1 }
    }

    pub fn round(self, z: Complex64) -> Complex64 {
        let round = |x: f64| if self.is_single() { f64::from(x as f32) } else { x };
        Complex64::new(round(z.re), if self.0.is_complex() { round(z.im) } else { 0.0 })
    }

    pub fn matrix(self, rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Complex64) -> Dense {
        Dense::from_fn(rows, columns, |row, column| self.round(entry(row, column)))
    }

    /// With `diagonal` added to its diagonal.
    pub fn random(self, rows: usize, columns: usize, diagonal: f64) -> Dense {
        self.matrix(rows, columns, |row, column| noise(row, column) + if row == column { diagonal } else { 0.0 })
    }

    /// Each operand is the matrices of the batch.
    pub fn run_batch(self, routine: &Routine, operands: &[&[Dense]]) -> Vec<Output> {
        let is_solve = matches!(routine, Routine::Trsm(_) | Routine::Gtsv);
        let matrices = operands[if is_solve { operands.len() - 1 } else { 0 }];
        let (m, n, count) = (matrices[0].rows(), matrices[0].columns(), matrices.len());
        let (size, real, k) = (self.bytes(), if self.is_single() { 4 } else { 8 }, m.min(n));
        let sizes = match *routine {
            Routine::Cholesky { .. } | Routine::Trsm(_) | Routine::Ungqr { .. } => vec![m * n * size],
            Routine::Potrf { .. } => vec![m * n * size, 4],
            Routine::Getrf => vec![m * n * size, k * 4, 4],
            Routine::Geqrf => vec![m * n * size, k * size],
            Routine::Heevd { .. } => vec![m * n * size, m * real, 4],
            Routine::Gesdd { u_columns, vt_rows, .. } => {
                vec![m * n * size, k * real, m * u_columns as usize * size, vt_rows as usize * n * size, 4]
            }
            Routine::Gtsv => vec![m * size, m * size, m * size, m * n * size, 4],
        };
        let (routine, batch) = (routine.clone(), vec![count as i64]);
        let solver = Solver::new(&LinearAlgebra { routine, element: self.0, batch, rows: m as i64, columns: n as i64 });
        let solver = solver.unwrap();
        let mut operands = Vec::from_iter(operands.iter().map(|matrices| Buffer::new(&self.encode(matrices))));
        // All ones is a NaN, which shows if anything is read before it is written.
        let mut results = Vec::from_iter(sizes.iter().map(|size| Buffer::new(&vec![!0; size * count])));
        solver.run(
            &Vec::from_iter(operands.iter_mut().map(|it| &*it.bytes())),
            &mut Vec::from_iter(results.iter_mut().map(Buffer::bytes)),
            Buffer::new(&vec![!0; solver.scratch_bytes]).bytes(),
        );
        results.iter_mut().map(|it| Output(it.bytes().to_vec(), self)).collect()
    }

    pub fn run(self, routine: &Routine, operands: &[&Dense]) -> Vec<Output> {
        self.run_batch(routine, &Vec::from_iter(operands.iter().map(|it| std::slice::from_ref(*it))))
    }

    fn encode(self, matrices: &[Dense]) -> Vec<u8> {
        let elements = matrices.iter().flat_map(|it| it.transposed().elements().to_vec());
        let parts = elements.flat_map(|z| [z.re, z.im].into_iter().take(if self.0.is_complex() { 2 } else { 1 }));
        match self.is_single() {
            true => parts.flat_map(|x| (x as f32).to_ne_bytes()).collect(),
            false => parts.flat_map(f64::to_ne_bytes).collect(),
        }
    }

    /// To within `roundings` rounding errors of the largest entry.
    #[track_caller]
    pub fn assert_close(self, found: &Dense, expected: &Dense, roundings: usize) {
        self.assert_within(
            found,
            expected,
            roundings,
            expected.elements().iter().map(|z| z.norm()).fold(0.0, f64::max),
        );
    }

    #[track_caller]
    pub fn assert_within(self, found: &Dense, expected: &Dense, roundings: usize, of: f64) {
        let shape = [expected.rows(), expected.columns()];
        assert_eq!([found.rows(), found.columns()], shape);
        let bound = of * if self.is_single() { f32::EPSILON.into() } else { f64::EPSILON } * roundings as f64;
        for (place, (found, expected)) in found.elements().iter().zip(expected.elements()).enumerate() {
            assert!((found - expected).norm() <= bound, "{self:?} {shape:?}: {found:e} is not {expected:e} at {place}");
        }
    }
}

impl Output {
    pub fn reals(&self) -> Vec<f64> {
        match self.1.is_single() {
            true => self.0.as_chunks().0.iter().map(|it| f32::from_ne_bytes(*it).into()).collect(),
            false => self.0.as_chunks().0.iter().map(|it| f64::from_ne_bytes(*it)).collect(),
        }
    }

    pub fn integers(&self) -> Vec<i32> {
        self.0.as_chunks().0.iter().map(|it| i32::from_ne_bytes(*it)).collect()
    }

    pub fn matrix(&self, rows: usize, columns: usize) -> Dense {
        let parts = self.reals();
        Dense::from_fn(rows, columns, |row, column| match row * columns + column {
            place if self.1.0.is_complex() => Complex64::new(parts[2 * place], parts[2 * place + 1]),
            place => parts[place].into(),
        })
    }
}

struct Buffer(Vec<u8>);

impl Buffer {
    fn new(bytes: &[u8]) -> Self {
        let mut buffer = Self(vec![0; bytes.len() + 64]);
        buffer.bytes().copy_from_slice(bytes);
        buffer
    }

    fn bytes(&mut self) -> &mut [u8] {
        let (start, len) = (self.0.as_ptr().align_offset(64), self.0.len() - 64);
        &mut self.0[start..][..len]
    }
}

/// Both parts are between -1 and 1.
pub fn noise(row: usize, column: usize) -> Complex64 {
    let mix = |x: u64| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let part =
        |part: u64| mix(mix(mix((row as u64) << 32 | (column as u64) << 2 | part))) as i64 as f64 / i64::MAX as f64;
    Complex64::new(part(1), part(2))
}

pub fn product(a: &Dense, b: &Dense) -> Dense {
    let (a, terms) = (a.transposed(), b.rows());
    Dense::from_fn(a.columns(), b.columns(), |row, column| {
        let pairs = a.elements()[row * terms..][..terms].iter().zip(&b.elements()[column * terms..]);
        pairs.map(|(a, b)| a * b).sum()
    })
}

pub fn row_of(values: &[impl Copy + Into<Complex64>]) -> Dense {
    Dense::from_fn(1, values.len(), |_, column| values[column].into())
}

pub fn kept(a: &Dense, keeps: impl Fn(usize, usize) -> bool) -> Dense {
    Dense::from_fn(a.rows(), a.columns(), |row, column| if keeps(row, column) { a[(row, column)] } else { 0.0.into() })
}
