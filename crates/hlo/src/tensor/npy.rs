//! NumPy's file for one array.

use std::io::{Read, Write};

use hlo_ir::ops::Transpose;
use hlo_ir::{ElementType, OpKind};
use npyz::{DType, Endianness, NpyHeader, Order, WriterBuilder};

use super::{Tensor, TensorType, invalid, static_type};
use crate::Result;

/// NumPy's kind and size for the types that it has. It saves the others as raw bytes.
const NUMPY_TYPES: &[(ElementType, &str)] = {
    use ElementType::*;
    &[
        (Bool, "b1"),
        (I8, "i1"),
        (I16, "i2"),
        (I32, "i4"),
        (I64, "i8"),
        (Index, "i8"),
        (U8, "u1"),
        (U16, "u2"),
        (U32, "u4"),
        (U64, "u8"),
        (F16, "f2"),
        (F32, "f4"),
        (F64, "f8"),
        (C64, "c8"),
        (C128, "c16"),
        (BF16, "V2"),
    ]
};

/// The start of a file, up to the end of the array's type.
const OPENING_BYTES: usize = 32;

impl Tensor {
    /// Reads a `.npy` file, in either byte order and either order of axes.
    ///
    /// The elements take the type of `meant`, if both are integers, floats or complex. `f64` is rounded to `f32`, as in
    /// JAX; any other value that would change is an error. NumPy saves every type of 8 bits or fewer that it lacks as
    /// a raw byte, and `meant` then says which it is.
    pub fn from_npy(file: &[u8], meant: Option<&TensorType>) -> Result<Self> {
        let (header, named, data) = split_header(file)?;
        let DType::Plain(spelling) = header.dtype() else {
            return Err(invalid("the array holds records, not numbers"));
        };
        let code = format!("{}{}", spelling.type_char(), spelling.size_field());
        let element = element_type(&code, named.or(meant.map(|ty| ty.0.element())))?;
        let ty = static_type(header.shape().iter().copied(), element)?;

        let size = TensorType(ty.clone()).byte_size()?;
        if data.len() != size {
            let fault = if data.len() < size { "the file ends early" } else { "the file goes on past its array" };
            return Err(invalid(format!("{fault}: a {ty} has {size} bytes, and there are {}", data.len())));
        }
        let mut bytes = data.to_vec();
        if spelling.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(element.real_part().bytes()).for_each(<[u8]>::reverse);
        }
        let tensor = match header.order() {
            Order::C => Self::from_bytes(&TensorType(ty), bytes),
            Order::Fortran => from_column_major(ty, bytes),
        };
        tensor?.fitted_to(meant)
    }

    /// The bytes of a `.npy` file, for `numpy.load`.
    pub fn to_npy(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        self.write_npy(&mut file)?;
        Ok(file)
    }

    pub(super) fn write_npy(&self, mut file: impl Write) -> Result<()> {
        let spelling = format!("<{}", numpy_code(self.0.ty().element())).parse().map_err(invalid)?;
        let shape: Vec<u64> = self.shape().into_iter().map(|size| size as u64).collect();
        let header = npyz::WriteOptions::new_header_only().dtype(DType::Plain(spelling)).shape(&shape);
        header.writer(&mut file).write_header_only().map_err(invalid)?;
        file.write_all(&self.to_bytes()?).map_err(invalid)
    }
}

/// `ml_dtypes` calls its `float8_e5m2` `f1`, which neither NumPy nor `npyz` will read. That type is given apart.
fn split_header(file: &[u8]) -> Result<(NpyHeader, Option<ElementType>, &[u8])> {
    let (opening, mut rest) = file.split_at(file.len().min(OPENING_BYTES));
    let mut opening = opening.to_vec();
    let f1 = opening.windows(5).position(|window| matches!(window, b"'<f1'" | b"'>f1'"));
    if let Some(quote) = f1 {
        opening[quote + 2] = b'V';
    }
    let header = NpyHeader::from_reader(opening.chain(&mut rest)).map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => invalid("the file ends early, within its header"),
        _ => invalid(format!("this is not a .npy file: {}", error.to_string().lines().next().unwrap_or_default())),
    })?;
    Ok((header, f1.map(|_| ElementType::F8E5M2), rest))
}

fn numpy_code(element: ElementType) -> &'static str {
    NUMPY_TYPES.iter().find(|(ty, _)| *ty == element).map_or("V1", |(_, code)| code)
}

fn element_type(code: &str, meant: Option<ElementType>) -> Result<ElementType> {
    let by_code = NUMPY_TYPES.iter().find(|(_, known)| *known == code).map(|(ty, _)| *ty);
    meant.filter(|meant| numpy_code(*meant) == code).or(by_code).ok_or_else(|| match (code, meant) {
        ("V1", Some(meant)) => invalid(format!("the array holds raw bytes, where {meant} is expected")),
        ("V1", None) => invalid("the array holds raw bytes, and no argument says what type they are"),
        ("O0" | "O8", _) => invalid("the array holds pickled Python objects, not numbers")
            .with_help("save each array of a dictionary by its own name, as `numpy.savez(file, **arrays)` does"),
        ("f16" | "c32", _) => invalid("no tensor holds NumPy's `longdouble`"),
        _ => invalid(format!("no tensor holds NumPy's type `{code}`")),
    })
}

fn from_column_major(ty: hlo_ir::TensorType, bytes: Vec<u8>) -> Result<Tensor> {
    let reversed = Tensor::from_bytes(&TensorType(ty.with_shape(ty.shape().iter().rev().copied())), bytes)?;
    let transpose = OpKind::from(Transpose { permutation: (0..ty.rank()).rev().collect() });
    hlo_eval::evaluate_op(&transpose, &[reversed.0], &ty).map(Tensor).map_err(invalid)
}
