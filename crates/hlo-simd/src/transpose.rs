//! A transpose in square blocks of vector registers.

/// Sets `to[column * to_stride + row]` to `from[row * from_stride + column]`.
///
/// # Safety
///
/// Those elements may be written and read, and the two matrices do not overlap. `T` has no padding.
pub unsafe fn transpose<T: Copy>(
    (to, to_stride): (*mut T, usize),
    (from, from_stride): (*const T, usize),
    [rows, columns]: [usize; 2],
) {
    #[cfg(target_arch = "x86_64")]
    if matches!(size_of::<T>(), 4 | 8) {
        let (to, from, side) = ((to, to_stride), (from, from_stride), rows.min(columns));
        // SAFETY: the processor has the instructions, and the caller's contract.
        unsafe {
            match crate::arch() {
                // A side of half a register would waste half of the shuffles.
                pulp::Arch::V4(_)
                    if side >= 3 && rows.max(columns) * size_of::<T>() > 32 && side * size_of::<T>() != 32 =>
                {
                    return avx512::transpose(to, from, [rows, columns]);
                }
                pulp::Arch::V4(_) | pulp::Arch::V3(_) if side * size_of::<T>() >= 32 => {
                    return avx::transpose(to, from, [rows, columns]);
                }
                _ => {}
            }
        }
    }
    // A band of rows stays in L1 while its columns are written.
    for first in (0..rows).step_by(8) {
        for column in 0..columns {
            for row in first..rows.min(first + 8) {
                // SAFETY: the caller's contract.
                unsafe { *to.add(column * to_stride + row) = *from.add(row * from_stride + column) };
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    /// A block reads and writes whole cache lines, so rows that share a cache set cost no more than others.
    ///
    /// # Safety
    ///
    /// As for [`super::transpose`]. An element has 4 or 8 bytes.
    #[target_feature(enable = "avx512f")]
    pub unsafe fn transpose<T>(to: (*mut T, usize), from: (*const T, usize), [rows, columns]: [usize; 2]) {
        let (side, words) = (64 / size_of::<T>(), size_of::<T>() / 4);
        // The words that interleave the elements of the low and of the high halves of two registers.
        let low = match words {
            1 => _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
            _ => _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23),
        };
        let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
        let mask = |len: usize| ((1u32 << (len * words)) - 1) as u16;
        for row in (0..rows).step_by(side) {
            for column in (0..columns).step_by(side) {
                let (height, width) = (side.min(rows - row), side.min(columns - column));
                let mut block = [_mm512_setzero_ps(); 16];
                for (index, line) in block.iter_mut().enumerate().take(side) {
                    let from = from.0.wrapping_add((row + index.min(height - 1)) * from.1 + column);
                    // SAFETY: the mask keeps to the matrix.
                    *line = unsafe { _mm512_maskz_loadu_ps(mask(width), from.cast()) };
                }
                // Each perfect shuffle moves one bit of the row's index to the column's.
                for _ in 0..side.ilog2() {
                    let before = block;
                    for index in 0..side / 2 {
                        block[2 * index] = _mm512_permutex2var_ps(before[index], low, before[index + side / 2]);
                        block[2 * index + 1] = _mm512_permutex2var_ps(before[index], high, before[index + side / 2]);
                    }
                }
                for (index, line) in block[..side].iter().enumerate() {
                    let to = to.0.wrapping_add((column + index) * to.1 + row);
                    if index < width {
                        // SAFETY: as above.
                        unsafe { _mm512_mask_storeu_ps(to.cast(), mask(height), *line) };
                    }
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;

    /// The last block of each side overlaps the one before it.
    ///
    /// # Safety
    ///
    /// As for [`super::transpose`]. An element has 4 or 8 bytes, and neither side is shorter than a register.
    #[target_feature(enable = "avx2")]
    pub unsafe fn transpose<T>(to: (*mut T, usize), from: (*const T, usize), [rows, columns]: [usize; 2]) {
        let side = 32 / size_of::<T>();
        // Two blocks down and then across, so that both matrices are used a whole cache line at a time.
        for band in (0..rows).step_by(2 * side) {
            for column in (0..columns).step_by(side).map(|column| column.min(columns - side)) {
                for row in (band..rows.min(band + 2 * side)).step_by(side).map(|row| row.min(rows - side)) {
                    // SAFETY: the block lies in both matrices.
                    unsafe {
                        block((to.0.add(column * to.1 + row), to.1), (from.0.add(row * from.1 + column), from.1))
                    };
                }
            }
        }
    }

    /// Loads put each half of a row in its 128-bit lane, which leaves only shuffles within lanes.
    ///
    /// # Safety
    ///
    /// Both matrices hold a square with the side of a register.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn block<T>((to, to_stride): (*mut T, usize), (from, from_stride): (*const T, usize)) {
        let half = 16 / size_of::<T>();
        for column in [0, half] {
            // SAFETY: the caller's contract.
            let load = |row: usize| unsafe {
                let low = from.add(row * from_stride + column);
                _mm256_loadu2_m128(low.add(half * from_stride).cast(), low.cast())
            };
            // SAFETY: as above.
            let store = |row: usize, it| unsafe { _mm256_storeu_pd(to.add((column + row) * to_stride).cast(), it) };
            let store_pairs = |row: usize, a, b| {
                store(row, _mm256_unpacklo_pd(_mm256_castps_pd(a), _mm256_castps_pd(b)));
                store(row + 1, _mm256_unpackhi_pd(_mm256_castps_pd(a), _mm256_castps_pd(b)));
            };
            if half == 2 {
                store_pairs(0, load(0), load(1));
            } else {
                let [a, b, c, d] = [load(0), load(1), load(2), load(3)];
                store_pairs(0, _mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
                store_pairs(2, _mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    fn check<T: Copy + PartialEq + From<u16>>() {
        for (rows, columns) in (0..20).flat_map(|rows| (0..20).map(move |columns| (rows, columns))) {
            let (from, mut to) = (Vec::from_iter((1..=500).map(T::from)), vec![T::from(0); 500]);
            // SAFETY: both matrices lie in their vectors.
            unsafe { super::transpose((to.as_mut_ptr(), 21), (from.as_ptr(), 23), [rows, columns]) };
            for (place, found) in to.into_iter().enumerate() {
                let (column, row) = (place / 21, place % 21);
                assert!(found == if row < rows && column < columns { from[row * 23 + column] } else { T::from(0) });
            }
        }
    }

    #[test]
    fn only_the_matrix_is_written() {
        for bytes in [64, 32, 16] {
            crate::limit_vector_bytes(bytes);
            check::<u32>();
            check::<u64>();
            check::<u128>();
        }
    }
}
