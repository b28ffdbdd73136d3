//! Types. VHLO has an encoding for each that [`hlo_vhlo::lower`] lets through; a rare builtin one is written as text.

use hlo_ir::{AnnotatedTensor, Encoding, FunctionType, Quantization, Type};
use hlo_vhlo::{ScalarType, Shape};

use super::buffer::Buffer;
use super::tables::Spelling;
use super::{Flavor, Writer};
use crate::codes::{builtin_type as builtin, stablehlo, vhlo_attribute, vhlo_type as vhlo};

impl Writer<'_> {
    #[inline]
    pub fn ty(&mut self, ty: &Type, flavor: Flavor) -> usize {
        if let Some(known) = self.types[flavor as usize].get(ty) {
            return *known;
        }
        let index = match self.encoded_type(ty, flavor) {
            Some((dialect, entry)) => self.intern_type(dialect, entry),
            None => {
                let (dialect, entry) = self.text_entry(&hlo_syntax::spell_type(ty));
                self.tables.types.intern(dialect, Spelling::Text, entry)
            }
        };
        self.types[flavor as usize].insert(ty.clone(), index);
        index
    }

    pub fn scalar_type(&mut self, name: &str, flavor: Flavor) -> usize {
        self.ty(&Type::Opaque(name.into()), flavor)
    }

    pub fn function_type(&mut self, ty: &FunctionType, flavor: Flavor) -> usize {
        let mut entry = Buffer::with_code(flavor.choose(builtin::FUNCTION, vhlo::FUNCTION));
        entry.indices(&self.each_type(&ty.inputs, flavor)).indices(&self.each_type(&ty.results, flavor));
        self.intern_type(flavor.dialect(), entry)
    }

    fn intern_type(&mut self, dialect: &str, entry: Buffer) -> usize {
        let dialect = self.tables.dialect(dialect);
        self.tables.types.intern(dialect, Spelling::Encoded, entry)
    }

    fn each_type(&mut self, types: &[Type], flavor: Flavor) -> Vec<usize> {
        types.iter().map(|ty| self.ty(ty, flavor)).collect()
    }

    fn encoded_type(&mut self, ty: &Type, flavor: Flavor) -> Option<(&'static str, Buffer)> {
        let mut entry = Buffer::default();
        match (ty, flavor) {
            (Type::Tensor(tensor), _) => {
                entry.varint(flavor.choose(builtin::TENSOR, vhlo::TENSOR)).integers(tensor.shape());
                entry.count(self.scalar_type(tensor.element().name(), flavor))
            }
            (Type::Tuple(members), _) => {
                entry.varint(flavor.choose(builtin::TUPLE, vhlo::TUPLE)).indices(&self.each_type(members, flavor))
            }
            (Type::Opaque(text), _)
                if let Some(part) = text.strip_prefix("complex<").and_then(|it| it.strip_suffix('>')) =>
            {
                entry.varint(flavor.choose(builtin::COMPLEX, vhlo::COMPLEX)).count(self.scalar_type(part, flavor))
            }
            (Type::Token, Flavor::Builtin) => return Some(("stablehlo", Buffer::with_code(stablehlo::TOKEN))),
            (Type::Opaque(name), Flavor::Builtin)
                if let Some((sign, width)) = name.split_once('i').filter(|_| &**name != "index") =>
            {
                let sign = ["", "s", "u"].iter().position(|known| *known == sign)?;
                entry.varint(builtin::INTEGER).count((width.parse::<u32>().ok()? as usize) << 2 | sign)
            }
            (Type::Opaque(name), Flavor::Builtin) => {
                entry.varint(builtin::ORIGINAL.iter().find(|it| *it.1 == **name)?.0)
            }
            (_, Flavor::Builtin) => return None,
            (Type::Token, _) => entry.varint(ScalarType::named(&ty.to_string())?.code),
            (Type::Future(members), _) => entry.varint(vhlo::FUTURE).indices(&self.each_type(members, flavor)),
            (Type::Annotated(tensor), _) => self.annotated(tensor, &mut entry),
            (Type::Opaque(text), _) if let Some((shape, element)) = Shape::of(text) => {
                match shape {
                    Shape::Unranked => entry.varint(vhlo::UNRANKED_TENSOR),
                    Shape::Tensor(sizes) => entry.varint(vhlo::TENSOR).integers(&sizes),
                    Shape::Buffer(sizes) => entry.varint(vhlo::BUFFER).integers(&sizes),
                };
                entry.count(self.scalar_type(element, flavor))
            }
            (Type::Opaque(name), _) => entry.varint(ScalarType::named(name)?.code),
        };
        Some((flavor.dialect(), entry))
    }

    fn annotated<'e>(&mut self, tensor: &AnnotatedTensor, entry: &'e mut Buffer) -> &'e mut Buffer {
        if let Some(Encoding::Bounds(bounds)) = &tensor.encoding {
            let mut encoding = Buffer::with_code(vhlo_attribute::BOUNDS);
            encoding.integers(bounds);
            entry.varint(vhlo::ENCODED_TENSOR).count(self.intern_attribute("vhlo", encoding));
        } else {
            entry.varint(vhlo::TENSOR);
        }
        let expressed = self.scalar_type(tensor.expressed.element().name(), Flavor::Vhlo);
        let element =
            tensor.quantization.as_ref().map_or(expressed, |quantization| self.quantized(quantization, expressed));
        entry.integers(tensor.expressed.shape()).count(element)
    }

    fn quantized(&mut self, quantization: &Quantization, expressed: usize) -> usize {
        let Quantization { limits: (min, max), axis, ref levels, .. } = *quantization;
        let (storage, is_signed) = hlo_vhlo::storage_of(quantization);
        let mut entry = Buffer::with_code(if axis.is_some() { vhlo::QUANTIZED_PER_AXIS } else { vhlo::QUANTIZED });
        entry.varint(is_signed.into()).count(self.scalar_type(&storage, Flavor::Vhlo)).count(expressed);
        let (scales, zero_points): (Vec<_>, Vec<_>) =
            levels.iter().map(|it| (it.scale.bits() as i64, it.zero_point)).unzip();
        match axis {
            Some(axis) => entry.count(axis).signed(min).signed(max).integers(&scales).integers(&zero_points),
            None => entry.signed(scales[0]).signed(zero_points[0]).signed(min).signed(max),
        };
        self.intern_type("vhlo", entry)
    }
}
